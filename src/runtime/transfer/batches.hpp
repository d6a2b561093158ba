// What a mirror's flushes are to send, from when they are called until it has been sent.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include <quire/mirror.hpp>

#include "runtime/memory/storage.hpp"

namespace quire::runtime {

struct Batch {
  struct Stretch {
    u64 offset = 0;
    HostArray values{};
  };

  /// Of the mirror, in bytes: its size, and the least that it has been since the batch before.
  u64 bytes = 0;
  u64 low_water_bytes = 0;
  /// Where much has changed. The values are in `copied`, or else the mirror's own.
  std::vector<Stretch> stretches{};
  std::vector<std::byte> copied{};
  /// Elsewhere, the first `count` of these blocks.
  u32 block_bytes = 0;
  std::size_t count = 0;
  std::vector<u32> indices{};
  std::vector<std::byte> values{};
};

/// A batch stays until it is sent, so what a flush fails to send goes with the next.
class Batches {
 public:
  /// With memory that was used before, since touching fresh memory costs more than filling it.
  std::shared_ptr<Batch> blank();
  void add(std::shared_ptr<Batch> batch);
  /// Gives up those of flushes that have failed, unless a later flush is still to send them.
  std::deque<std::shared_ptr<Batch>> take_failed();

  /// All up to `last`, after which the storage has its size. It does nothing if a later flush, from
  /// another thread, has overtaken this one and sent them.
  Task<> send(Runtime& runtime, Storage& storage, const Batch& last);

 private:
  std::mutex mutex_;
  std::deque<std::shared_ptr<Batch>> unsent_;
  Batch spare_;
};

}  // namespace quire::runtime
