// The context that CUDA's libraries share on one GPU.
//
// DLPack does not say on which stream a tensor will next be used, and a stream that it names may be
// destroyed at any time. So order is kept with all of the context's streams at once. The GPU runs
// CUDA's work and Vulkan's by turns in any case.
#pragma once

#include <memory>

#include "backend/cuda/driver.hpp"
#include "support/cuda.hpp"
#include "support/sharing.hpp"

namespace quire::backend::cuda {

using quire::cuda::Direction;
using quire::cuda::Stream;

/// Something that the driver has made, and that is destroyed in its context.
using Owned = std::shared_ptr<void>;

/// Vulkan's memory, as CUDA sees it.
struct Mapping {
  Owned memory{};
  Owned mapped{};
  u64 address = 0;
};

class Context {
 public:
  /// Throws if CUDA has no such GPU.
  explicit Context(const Uuid& gpu);

  [[nodiscard]] int ordinal() const { return ordinal_; }

  /// These two take the file, even if they throw.
  [[nodiscard]] Owned import_semaphore(int file) const;
  [[nodiscard]] Mapping import_memory(int file, u64 bytes, bool is_dedicated) const;
  /// Gives a share in `object`, which on going waits until all the streams have done their work.
  [[nodiscard]] Owned until_idle(Owned object) const;

  // The rest is queued on the default stream.

  /// What follows waits for all that any stream has been given.
  void follow_all() const;
  /// All that any stream is given from now on waits for what came before.
  void lead_all() const;
  /// `next` waits too. A stream that is held only by `lead_all` keeps the GPU from Vulkan for a
  /// whole time slice, of some 2 ms, where one that waits for a semaphore gives it up.
  void wait(const Owned& semaphore, u64 value, Stream next) const;
  void signal(const Owned& semaphore, u64 value) const;
  /// Between `bytes` at `packed`, and those from `offset` on that `tensor` has in row-major order.
  void copy(Direction direction, u64 packed, u64 bytes, const Strided& tensor, u64 offset);

  /// Throws if what `follow_all` waits for will never be done, as after a fault in a kernel.
  void check() const;
  /// Waits for every stream, and gives whether their work was done.
  [[nodiscard]] bool finish() const noexcept;

 private:
  [[nodiscard]] Owned own(Handle object, Function<Handle> destroy) const;
  [[nodiscard]] Owned make_event() const;

  const Driver& driver_ = driver();
  int ordinal_;
  /// It is never released, since that could destroy it under a library that has only just begun.
  Handle context_ = nullptr;
  Handle stream_ = sharing::from_handle<Handle>(default_stream);
  Owned all_done_;
  Owned own_done_;
  /// Null until a tensor is not contiguous.
  Owned module_;
};

}  // namespace quire::backend::cuda
