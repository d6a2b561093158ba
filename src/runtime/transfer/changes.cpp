#include "runtime/transfer/changes.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/host_memory.hpp"
#include "support/parallel.hpp"

namespace quire::runtime {

namespace {

constexpr u64 word_bits = 64;
constexpr u64 summary_blocks = word_bits * word_bits;
constexpr u64 segment_bytes = 2 * mebibyte;
constexpr u64 most_block_bytes = 8 * mebibyte;
/// A batch that has more, and a fair part of the mirror too, borrows the mirror's memory. An edit
/// before it is sent then costs a copy of all that.
constexpr u64 most_copied_bytes = 8 * mebibyte;
constexpr u64 least_borrowed_part = 8;

/// What one block costs to scatter, in bytes of a bulk upload: its bytes are handled three times,
/// and finding them misses the cache.
constexpr u64 scatter_cost(u64 block_bytes) { return 3 * block_bytes + 256; }

void set_bits(std::vector<u64>& words, u64 first, u64 last) {
  for (u64 at = first / word_bits; at <= last / word_bits; ++at) {
    u64 mask = at == first / word_bits ? ~u64{0} << (first % word_bits) : ~u64{0};
    if (at == last / word_bits) mask &= ~u64{0} >> (word_bits - 1 - last % word_bits);
    const std::atomic_ref word(words[static_cast<std::size_t>(at)]);
    // Reading first lets threads share the cache line.
    if ((word.load(std::memory_order_relaxed) & mask) != mask)
      word.fetch_or(mask, std::memory_order_relaxed);
  }
}

void each_bit(u64 word, auto&& visit) {
  for (; word != 0; word &= word - 1) visit(static_cast<std::size_t>(std::countr_zero(word)));
}

}  // namespace

Changes::Changes(u32 element_bytes, u32 block_elements)
    : element_bytes_(element_bytes),
      block_shift_(static_cast<u32>(std::countr_zero(block_elements))) {
  if (!std::has_single_bit(block_elements) ||
      u64{element_bytes} * block_elements > most_block_bytes) {
    fail("a mirror's block must be a power of two of elements, within {}; {} is not",
         readable_bytes(most_block_bytes), block_elements);
  }
  segment_words_ =
      static_cast<std::size_t>(divide_up(segment_bytes, summary_blocks * block_bytes()));
}

void Changes::resize(u64 count) {
  if (count > u32_max) fail("{} elements are over WGSL's limit of {}", count, u32_max);
  const u64 blocks = divide_up(count, u64{1} << block_shift_);
  if (count * element_bytes_ > bytes_->max_size()) {
    fail(Error::Kind::memory, "a mirror of {} is more than host memory can hold",
         readable_bytes(count * element_bytes_));
  }
  reclaim();
  former_.reset();
  bytes_->resize(static_cast<std::size_t>(count * element_bytes_));
  data_ = bytes_->data();
  bits_.resize(static_cast<std::size_t>(divide_up(blocks, word_bits)));
  summary_.resize(static_cast<std::size_t>(divide_up(blocks, summary_blocks)));
  if (blocks % word_bits != 0) bits_.back() &= (u64{1} << (blocks % word_bits)) - 1;
  if (bits_.size() % word_bits != 0) summary_.back() &= (u64{1} << (bits_.size() % word_bits)) - 1;
  size_ = count;
  low_water_ = std::min(low_water_, count);
}

std::span<std::byte> Changes::elements(u64 first, u64 count) const {
  if (first > size_ || count > size_ - first) {
    fail("index {} is out of range for a mirror of {} elements", std::max(first, size_), size_);
  }
  return {data_.load(std::memory_order_acquire) + first * element_bytes_,
          static_cast<std::size_t>(count * element_bytes_)};
}

std::span<const std::byte> Changes::peek(u64 first, u64 count) const {
  return elements(first, count);
}

std::span<std::byte> Changes::edit(u64 first, u64 count) {
  if (is_lent_.load(std::memory_order_acquire)) reclaim();
  const std::span<std::byte> bytes = elements(first, count);
  mark(first, count);
  return bytes;
}

void Changes::mark(u64 first, u64 count) {
  if (count == 0) return;
  const u64 low = first >> block_shift_;
  const u64 high = (first + count - 1) >> block_shift_;
  set_bits(bits_, low, high);
  set_bits(summary_, low / word_bits, high / word_bits);
}

void Changes::put_back(const Batch& batch) {
  const auto mark_what_is_left = [&](u64 first, u64 count) {
    if (first < size_) mark(first, std::min(count, size_ - first));
  };
  for (const auto& [offset, values] : batch.stretches)
    mark_what_is_left(offset / element_bytes_, values.bytes / element_bytes_);
  for (const u64 block : std::span(batch.indices).first(batch.count))
    mark_what_is_left(block << block_shift_, 1);
  low_water_ = std::min(low_water_, batch.low_water_bytes / element_bytes_);
}

detail::MirrorMemory Changes::expose() {
  reclaim();
  former_.reset();
  return {*bytes_, bits_, summary_, block_shift_};
}

void Changes::reclaim() {
  const std::scoped_lock lock(reclaiming_);
  if (is_lent_ && *borrowers_ > 0) {
    former_ = std::exchange(bytes_, std::make_shared<Bytes>(*bytes_));
    data_ = bytes_->data();
  }
  is_lent_ = false;
}

void Changes::each_word(std::size_t segment, auto&& visit) {
  const std::size_t end = std::min((segment + 1) * segment_words_, summary_.size());
  for (std::size_t group = segment * segment_words_; group < end; ++group) {
    each_bit(summary_[group], [&](std::size_t bit) { visit(group * word_bits + bit); });
  }
}

void Changes::take_scattered(Batch& batch, std::span<const std::size_t> segments,
                             std::span<const u64> counts) {
  std::vector<std::size_t> starts{0};
  for (const std::size_t segment : segments)
    starts.push_back(starts.back() + static_cast<std::size_t>(counts[segment]));
  const std::size_t piece = batch.block_bytes = block_bytes();
  batch.count = starts.back();
  batch.indices.resize(std::max(batch.indices.size(), batch.count));
  batch.values.resize(std::max(batch.values.size(), batch.count * piece));
  const Bytes& bytes = *bytes_;
  parallel_for(segments.size(), [&](std::size_t i) {
    std::size_t next = starts[i];
    each_word(segments[i], [&](std::size_t word) {
      each_bit(bits_[word], [&](std::size_t bit) {
        batch.indices[next++] = static_cast<u32>(word * word_bits + bit);
      });
    });
    // In a loop of their own, many of these cache misses are under way at once.
    for (std::size_t k = starts[i]; k < next; ++k) {
      const std::size_t offset = batch.indices[k] * piece;
      std::memcpy(&batch.values[k * piece], &bytes[offset], std::min(piece, bytes.size() - offset));
    }
  });
}

void Changes::take_dense(Batch& batch) {
  u64 all = 0;
  for (const Batch::Stretch& stretch : batch.stretches) all += stretch.values.bytes;
  if (all > most_copied_bytes && all >= bytes_->size() / least_borrowed_part) {
    if (!is_lent_) borrowers_ = std::make_shared<std::atomic<u32>>(0);
    is_lent_ = true;
    ++*borrowers_;
    batch.stretches[0].values.owner = std::shared_ptr<const void>(
        bytes_->data(), [bytes = bytes_, borrowers = borrowers_](const void*) { --*borrowers; });
    return;
  }
  batch.copied.resize(std::max(batch.copied.size(), static_cast<std::size_t>(all)));
  std::byte* next = batch.copied.data();
  for (Batch::Stretch& stretch : batch.stretches) {
    const std::span<std::byte> values = bytes_of(stretch.values);
    stretch.values = HostArray::of(std::span(next, values.size()));
    next = std::ranges::copy(values, next).out;
  }
}

void Changes::take(Batch& batch) {
  former_.reset();
  std::vector<u64> counts(static_cast<std::size_t>(divide_up(summary_.size(), segment_words_)));
  parallel_for(counts.size(), [&](std::size_t segment) {
    u64 count = 0;
    each_word(segment,
              [&](std::size_t word) { count += static_cast<u64>(std::popcount(bits_[word])); });
    counts[segment] = count;
  });

  const u64 step = segment_words_ * summary_blocks * block_bytes();
  const auto start_of = [&](std::size_t segment) {
    return std::min<u64>(segment * step, bytes_->size());
  };
  const auto is_dense = [&](std::size_t segment) {
    return segment < counts.size() && counts[segment] * scatter_cost(block_bytes()) >
                                          start_of(segment + 1) - start_of(segment);
  };
  std::vector<std::size_t> sparse;
  for (std::size_t segment = 0; segment < counts.size(); ++segment) {
    if (is_dense(segment)) {
      const u64 first = start_of(segment);
      while (is_dense(segment + 1)) ++segment;
      batch.stretches.push_back(
          {first, part_of(HostArray::of(*bytes_), first, start_of(segment + 1) - first)});
    } else if (counts[segment] > 0) {
      sparse.push_back(segment);
    }
  }
  take_scattered(batch, sparse, counts);
  take_dense(batch);

  // Last, since the rest may run out of memory.
  parallel_for(counts.size(), [&](std::size_t segment) {
    each_word(segment, [&](std::size_t word) { bits_[word] = 0; });
  });
  std::ranges::fill(summary_, 0);
  batch.bytes = bytes_->size();
  batch.low_water_bytes = std::exchange(low_water_, size_) * element_bytes_;
}

}  // namespace quire::runtime
