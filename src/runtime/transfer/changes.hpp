// A mirror's host copy, and the record of what changed in it.
#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/transfer/batches.hpp"

namespace quire::runtime {

class Changes {
 public:
  Changes(u32 element_bytes, u32 block_elements);

  [[nodiscard]] u64 size() const { return size_; }
  void resize(u64 count);

  /// These two are safe from many threads at once, and throw unless all are in range.
  [[nodiscard]] std::span<const std::byte> peek(u64 first, u64 count) const;
  [[nodiscard]] std::span<std::byte> edit(u64 first, u64 count);

  /// Moves the record into `batch`, with the values as they are now.
  void take(Batch& batch);
  /// Records again what a batch was to send.
  void put_back(const Batch& batch);

  /// For JavaScript, which marks what it edits without a call. It serves until the next `resize`,
  /// or a `take` that leaves it lent.
  [[nodiscard]] detail::MirrorMemory expose();
  [[nodiscard]] bool is_lent() const { return is_lent_; }

 private:
  using Bytes = std::vector<std::byte>;

  [[nodiscard]] u32 block_bytes() const { return element_bytes_ << block_shift_; }
  [[nodiscard]] std::span<std::byte> elements(u64 first, u64 count) const;
  void mark(u64 first, u64 count);
  /// Leaves the bytes to the batches that have borrowed them, and goes on in a copy.
  void reclaim();
  /// Visits the words of `bits_` in a segment that have any bit set.
  void each_word(std::size_t segment, auto&& visit);
  void take_scattered(Batch& batch, std::span<const std::size_t> segments,
                      std::span<const u64> counts);
  void take_dense(Batch& batch);

  u32 element_bytes_;
  u32 block_shift_;
  /// Words of `summary_` in one segment, the part for which one way of sending is chosen.
  std::size_t segment_words_;
  u64 size_ = 0;
  /// The smallest that it has been since it was last taken.
  u64 low_water_ = 0;
  std::shared_ptr<Bytes> bytes_ = std::make_shared<Bytes>();
  std::atomic<std::byte*> data_ = nullptr;
  /// A bit for each block, and a summary bit for each word of those.
  std::vector<u64> bits_;
  std::vector<u64> summary_;

  /// Whether batches may have borrowed `bytes_`, and how many still have.
  std::atomic<bool> is_lent_ = false;
  std::shared_ptr<std::atomic<u32>> borrowers_;
  std::mutex reclaiming_;
  /// What another thread may still be reading.
  std::shared_ptr<Bytes> former_;
};

}  // namespace quire::runtime
