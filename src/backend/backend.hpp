// All that the runtime asks of a device. One thread uses a backend at a time.
//
// Whatever waits takes a callback, which comes during the call, from `poll`, or from the browser's
// event loop. No call throws. A backend that fails says so once, through `on_failure`; from then on
// calls do nothing and callbacks may never come.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <quire/device.hpp>

#include "backend/region.hpp"
#include "backend/texture.hpp"
#include "support/capabilities.hpp"
#include "support/sharing.hpp"

namespace quire::backend {

using sharing::from_handle;
using sharing::to_handle;

class Pipeline : public Object {};
/// It keeps its pipeline alive, but not its buffers and textures.
class BindGroup : public Object {};

// Offsets and sizes in commands are multiples of 4, and sizes are not 0.
struct Copy {
  Slice from;
  Buffer* to;
  u64 to_offset;
};
struct Clear {
  Slice slice;
};
struct Dispatch {
  static constexpr std::size_t max_immediates = 8;

  std::shared_ptr<BindGroup> group;
  std::array<u32, 3> blocks{};
  /// In place of `blocks`.
  Slice indirect{};
  u32 immediate_count = 0;
  std::array<u32, max_immediates> immediate_offsets{};
};
/// Without a buffer it starts the clock. With one it stops it, and writes both readings there.
struct Timestamp {
  Buffer* result = nullptr;
};
using Command = std::variant<Copy, Clear, TexelCopy, Dispatch, Timestamp>;

/// A pipeline, or else what the device's compiler said.
struct Compiled {
  std::shared_ptr<Pipeline> pipeline{};
  std::string report{};
  bool is_out_of_memory = false;
  /// What the compiler took, if the backend can tell.
  Seconds time{};
};

template <class... Args>
using Callback = std::function<void(Args...)>;

struct Description {
  Adapter adapter;
  Capabilities capabilities;
  /// What quire may use unless told otherwise; 0 where the device reports a full memory itself.
  u64 memory_bytes = 0;
  double seconds_per_tick = 1e-9;
};

class Backend : public Object {
 public:
  [[nodiscard]] virtual const Description& description() const = 0;
  virtual void on_failure(Callback<std::string> handler) = 0;
  /// Gives the device up without waiting for it, since its work may never end.
  virtual void abandon() = 0;

  /// What the device could give now, where other programs can change that. It is slow to ask.
  [[nodiscard]] virtual u64 spare_bytes() const { return ~u64{0}; }
  /// Gives null if memory is short.
  virtual void allocate(u64 bytes, Usage usage, Callback<std::shared_ptr<Buffer>> done) = 0;
  virtual void allocate(const TextureShape& shape, Callback<std::shared_ptr<Texture>> done) = 0;
  /// Other calls may be made while it is under way.
  virtual void compile(const Shader& shader, Callback<Compiled> done) = 0;
  /// A region for each slot. Only that of a slot with a table may have its slices apart.
  virtual std::shared_ptr<BindGroup> bind(const std::shared_ptr<Pipeline>& pipeline,
                                          std::span<const Region> regions,
                                          std::span<const BoundHandle> handles) = 0;

  /// For a device that is shared. They give null for what the backend cannot use.
  virtual std::shared_ptr<Buffer> wrap(const sharing::ForeignBuffer& buffer) = 0;
  virtual std::shared_ptr<Texture> wrap(const sharing::ForeignTexture& texture) = 0;
  /// The one that talks to the API, where this only passes calls on.
  virtual Backend& innermost() { return *this; }
  /// Whether something that was submitted has yet to reach that one.
  [[nodiscard]] virtual bool holds_work_back() const { return false; }

  /// Whether another API may use their memory next, so that they must not wait for company.
  [[nodiscard]] virtual bool are_urgent(std::span<const Command> /*commands*/) const {
    return false;
  }

  /// A write to the start of a buffer of immediates, which lands before the next submit's commands.
  virtual void write(Buffer& buffer, std::span<const std::byte> bytes) = 0;
  virtual void submit(std::span<const Command> commands, Callback<> finished) = 0;

  /// Maps the start of a staging buffer once the work submitted so far is done with it.
  virtual void map(Buffer& staging, u64 bytes, Callback<> mapped) = 0;
  virtual void unmap(Buffer& staging) = 0;
  /// These give false if the host memory has gone, as JavaScript's does when it is transferred.
  [[nodiscard]] virtual bool fill(Buffer& mapped, u64 offset, const HostArray& from) = 0;
  [[nodiscard]] virtual bool drain(Buffer& mapped, u64 offset, const HostArray& into) = 0;
  [[nodiscard]] virtual bool zero(const HostArray& memory) = 0;

  /// Makes the callbacks that are due, without blocking.
  virtual void poll() = 0;
};

/// Gives a backend, or else null and the reason.
void open(const DeviceOptions& options,
          const Callback<std::shared_ptr<Backend>, std::string>& done);

std::vector<Adapter> list_adapters();

}  // namespace quire::backend
