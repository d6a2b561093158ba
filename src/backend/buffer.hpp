#pragma once

#include "support/numbers.hpp"

namespace quire::backend {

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

 private:
  u64 bytes_;
};

enum class Usage : std::uint8_t {
  page,
  /// A page that can also hold an indirect count or resolved timestamps.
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
