// Device memory, counted against the limit. Allocating a page costs far more than a kernel over
// it, so pages that are let go are kept for reuse.
#pragma once

#include <list>
#include <memory>

#include "runtime/engine/queue.hpp"

namespace quire::runtime {

class Pool;

struct ReturnToPool {
  Pool* pool = nullptr;
  std::shared_ptr<backend::Buffer> owner;
  bool is_counted = true;

  void operator()(backend::Buffer* /*owned*/);
};

/// Its contents start undefined. It may be let go while recorded commands still use it.
using Page = std::unique_ptr<backend::Buffer, ReturnToPool>;

class Pool {
 public:
  Pool(Context& context, Queue& queue, u64 limit)
      : context_(context), queue_(queue), limit_(limit) {}

  /// Gives null if the limit or the device refuses.
  Task<Page> try_acquire(u64 bytes);
  /// In host memory. It is neither counted nor kept for reuse.
  Task<Page> try_spill(u64 bytes);
  /// At least `bytes`.
  Task<Page> acquire(u64 bytes);
  /// It is counted, but not kept for reuse. Its texels may start undefined.
  Task<std::shared_ptr<backend::Texture>> acquire(TextureShape shape);

  /// For what is neither counted nor kept: it lasts until the commands that mention it are
  /// submitted.
  Page hold(const std::shared_ptr<backend::Buffer>& buffer);
  std::shared_ptr<backend::Texture> hold(std::shared_ptr<backend::Texture> texture,
                                         u64 counted_bytes = 0);

  /// Gives all that is kept for reuse back to the device.
  void free_idle() {
    while (!idle_.empty()) free_oldest();
  }

  /// The same, until the device has it.
  Task<> give_back_idle() {
    free_idle();
    return queue_.drain();
  }

  [[nodiscard]] u64 limit() const { return limit_; }
  /// What the limit leaves.
  [[nodiscard]] u64 free_bytes() const;
  [[noreturn]] void refuse(u64 bytes) const;

 private:
  friend ReturnToPool;

  /// The second try is made with all else given back.
  Task<> make_room(u64 bytes, bool is_second_try);
  void count(u64 bytes);
  void keep(std::shared_ptr<backend::Buffer> buffer);
  void free_oldest();

  Context& context_;
  Queue& queue_;
  u64 limit_;
  /// The newest first.
  std::list<std::shared_ptr<backend::Buffer>> idle_;
  u64 idle_bytes_ = 0;
  /// Freed, but maybe still held by work in flight.
  u64 lingering_bytes_ = 0;
};

}  // namespace quire::runtime
