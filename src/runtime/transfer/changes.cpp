#include "runtime/transfer/changes.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "support/parallel.hpp"

namespace quire::runtime {

namespace {

constexpr u64 word_bits = 64;
constexpr u64 summary_blocks = word_bits * word_bits;
constexpr u64 segment_bytes = 2 * mebibyte;
constexpr u64 gather_bytes = 8 * mebibyte;

/// What one block costs to scatter, in bytes of a bulk upload: its bytes are handled three times,
/// and finding them misses the cache.
constexpr u64 scatter_cost(u64 block_bytes) { return 3 * block_bytes + 256; }

void set_bit(std::vector<u64>& words, u64 bit) {
  const std::atomic_ref word(words[static_cast<std::size_t>(bit / word_bits)]);
  const u64 mask = u64{1} << (bit % word_bits);
  // Reading first lets threads share the cache line.
  if ((word.load(std::memory_order_relaxed) & mask) == 0)
    word.fetch_or(mask, std::memory_order_relaxed);
}

void each_bit(u64 word, auto&& visit) {
  for (; word != 0; word &= word - 1) visit(static_cast<std::size_t>(std::countr_zero(word)));
}

}  // namespace

Changes::Changes(u32 element_bytes, u32 block_elements)
    : element_bytes_(element_bytes),
      block_shift_(static_cast<u32>(std::countr_zero(block_elements))) {
  if (!std::has_single_bit(block_elements) || u64{element_bytes} * block_elements > gather_bytes) {
    fail("a mirror's block must be a power of two of elements, within {}; {} is not",
         readable_bytes(gather_bytes), block_elements);
  }
  segment_words_ =
      static_cast<std::size_t>(divide_up(segment_bytes, summary_blocks * block_bytes()));
}

void Changes::resize(u64 count) {
  if (count > u32_max) fail("{} elements are over WGSL's limit of {}", count, u32_max);
  const u64 blocks = divide_up(count, u64{1} << block_shift_);
  if (count * element_bytes_ > bytes_.max_size()) {
    fail(Error::Kind::memory, "a mirror of {} is more than host memory can hold",
         readable_bytes(count * element_bytes_));
  }
  bytes_.resize(static_cast<std::size_t>(count * element_bytes_));
  bits_.resize(static_cast<std::size_t>(divide_up(blocks, word_bits)));
  summary_.resize(static_cast<std::size_t>(divide_up(blocks, summary_blocks)));
  if (blocks % word_bits != 0) bits_.back() &= (u64{1} << (blocks % word_bits)) - 1;
  if (bits_.size() % word_bits != 0) summary_.back() &= (u64{1} << (bits_.size() % word_bits)) - 1;
  size_ = count;
  low_water_ = std::min(low_water_, count);
}

std::span<std::byte> Changes::elements(u64 first, u64 count) {
  if (first > size_ || count > size_ - first) {
    fail("index {} is out of range for a mirror of {} elements", std::max(first, size_), size_);
  }
  return std::span(bytes_).subspan(static_cast<std::size_t>(first * element_bytes_),
                                   static_cast<std::size_t>(count * element_bytes_));
}

void Changes::mark(u64 first, u64 count) {
  for (u64 block = first >> block_shift_; count > 0 && block <= (first + count - 1) >> block_shift_;
       ++block) {
    set_bit(bits_, block);
    set_bit(summary_, block / word_bits);
  }
}

std::size_t Changes::segment_count() const {
  return static_cast<std::size_t>(divide_up(summary_.size(), segment_words_));
}

void Changes::each_word(std::size_t segment, auto&& visit) {
  const std::size_t end = std::min((segment + 1) * segment_words_, summary_.size());
  for (std::size_t group = segment * segment_words_; group < end; ++group) {
    each_bit(summary_[group], [&](std::size_t bit) { visit(group * word_bits + bit); });
  }
}

Task<> Changes::send_scattered(Runtime& runtime, const Region& to,
                               std::span<const std::size_t> segments, std::span<const u64> counts) {
  std::vector<std::size_t> starts{0};
  for (const std::size_t segment : segments)
    starts.push_back(starts.back() + static_cast<std::size_t>(counts[segment]));
  const std::size_t piece = block_bytes();
  indices_.resize(std::max(indices_.size(), starts.back()));
  values_.resize(std::max(values_.size(), starts.back() * piece));
  parallel_for(segments.size(), [&](std::size_t i) {
    std::size_t next = starts[i];
    each_word(segments[i], [&](std::size_t word) {
      each_bit(bits_[word], [&](std::size_t bit) {
        indices_[next++] = static_cast<u32>(word * word_bits + bit);
      });
    });
    // In a loop of their own, many of these cache misses are under way at once.
    for (std::size_t k = starts[i]; k < next; ++k) {
      const std::size_t offset = indices_[k] * piece;
      std::memcpy(&values_[k * piece], &bytes_[offset], std::min(piece, bytes_.size() - offset));
    }
  });
  co_await runtime.transfers.scatter(to, block_bytes(), std::span(indices_).first(starts.back()),
                                     std::span(values_).first(starts.back() * piece));
}

Task<> Changes::send(Runtime& runtime, Region to) {
  std::vector<u64> counts(segment_count());
  parallel_for(counts.size(), [&](std::size_t segment) {
    u64 count = 0;
    each_word(segment,
              [&](std::size_t word) { count += static_cast<u64>(std::popcount(bits_[word])); });
    counts[segment] = count;
  });

  const u64 step = segment_words_ * summary_blocks * block_bytes();
  const auto start_of = [&](std::size_t segment) {
    return std::min<u64>(segment * step, bytes_.size());
  };
  const auto is_dense = [&](std::size_t segment) {
    return segment < counts.size() && counts[segment] * scatter_cost(block_bytes()) >
                                          start_of(segment + 1) - start_of(segment);
  };
  const HostArray all = HostArray::of(bytes_);
  std::vector<std::size_t> sparse;
  u64 sparse_bytes = 0;
  for (std::size_t segment = 0; segment < counts.size(); ++segment) {
    if (is_dense(segment)) {
      const u64 first = start_of(segment);
      while (is_dense(segment + 1)) ++segment;
      const u64 bytes = start_of(segment + 1) - first;
      co_await runtime.transfers.upload(to.part(first, bytes), part_of(all, first, bytes));
    } else if (counts[segment] > 0) {
      sparse.push_back(segment);
      sparse_bytes += counts[segment] * block_bytes();
    }
    if (sparse_bytes >= gather_bytes || (segment + 1 == counts.size() && sparse_bytes > 0)) {
      co_await send_scattered(runtime, to, sparse, counts);
      sparse.clear();
      sparse_bytes = 0;
    }
  }

  parallel_for(counts.size(), [&](std::size_t segment) {
    each_word(segment, [&](std::size_t word) { bits_[word] = 0; });
  });
  std::ranges::fill(summary_, 0);
  low_water_ = size_;
}

}  // namespace quire::runtime
