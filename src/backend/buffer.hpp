#pragma once

#include <atomic>

#include "support/textures.hpp"

namespace quire::backend {

/// A number that this process has not had before.
inline u64 new_identity() {
  static std::atomic<u64> last = 0;
  return ++last;
}

/// What a backend makes. It is freed once the work already submitted has finished with it.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

class Buffer : public Object {
 public:
  explicit Buffer(u64 bytes) : bytes_(bytes) {}
  [[nodiscard]] u64 bytes() const { return bytes_; }
  /// As support/sharing.hpp has it.
  [[nodiscard]] virtual u64 handle() const { return 0; }
  /// For a debugger, where the API lets it be changed.
  virtual void set_label(const std::string& /*label*/) {}

  /// Only an application's may lack any.
  Uses uses = use::all;
  /// Whatever was bound to a buffer of this identity still serves.
  const u64 identity = new_identity();

 private:
  u64 bytes_;
};

enum class Usage : std::uint8_t {
  page,
  /// A page that can also hold an indirect count or resolved timestamps, and that CUDA never sees.
  control,
  /// Staging. An upload buffer starts mapped.
  upload,
  download,
  /// For `write`, and to bind to immediate slots.
  immediates,
  /// Host memory that is always mapped, and that a shader can use. See Capabilities::shared_bytes
  /// and `spill_bytes`.
  shared,
};

struct Slice {
  Buffer* buffer = nullptr;
  u64 offset = 0;
  u64 bytes = 0;
  /// Whether the rest of its last word may be overwritten.
  bool open_end = false;
};

inline Slice all_of(Buffer& buffer) { return {&buffer, 0, buffer.bytes()}; }

}  // namespace quire::backend
