// A mirror's host copy, the record of what changed in it, and the sending of those changes.
#pragma once

#include <span>
#include <vector>

#include "runtime/memory/storage.hpp"
#include "runtime/runtime.hpp"

namespace quire::runtime {

class Changes {
 public:
  Changes(u32 element_bytes, u32 block_elements);

  [[nodiscard]] u64 size() const { return size_; }
  void resize(u64 count);
  /// Throws if they are not all in range.
  [[nodiscard]] std::span<std::byte> elements(u64 first, u64 count);
  /// Safe from many threads at once.
  void mark(u64 first, u64 count);

  /// The smallest that it has been since it was last sent. The device must forget what is past it.
  [[nodiscard]] u64 low_water() const { return low_water_; }
  /// `to` is as long as the mirror. The record is cleared only if all goes well.
  Task<> send(Runtime& runtime, Region to);

 private:
  [[nodiscard]] u32 block_bytes() const { return element_bytes_ << block_shift_; }
  [[nodiscard]] std::size_t segment_count() const;
  /// Visits the words of `bits_` in a segment that have any bit set.
  void each_word(std::size_t segment, auto&& visit);
  Task<> send_scattered(Runtime& runtime, const Region& to, std::span<const std::size_t> segments,
                        std::span<const u64> counts);

  u32 element_bytes_;
  u32 block_shift_;
  /// Words of `summary_` in one segment, the part for which one way of sending is chosen.
  std::size_t segment_words_;
  u64 size_ = 0;
  u64 low_water_ = 0;
  std::vector<std::byte> bytes_;
  /// A bit for each block, and a summary bit for each word of those.
  std::vector<u64> bits_;
  std::vector<u64> summary_;
  /// Kept from one flush to the next, since touching fresh memory costs more than the gathering.
  std::vector<u32> indices_;
  std::vector<std::byte> values_;
};

}  // namespace quire::runtime
