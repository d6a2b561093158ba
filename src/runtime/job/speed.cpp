#include "runtime/job/speed.hpp"

#include <algorithm>
#include <bit>

namespace quire::runtime {

namespace {

/// Well inside a watchdog's limit, and long enough to hide the wait between two.
constexpr Seconds slice_time{0.1};
/// A brief kernel is trusted to fill any device so often in that time.
constexpr u64 brief_fills = 1 << 12;
/// Some parts of a grid cost far more than others, so slices grow by steps, and those of a job that
/// has not been timed stay a small part of it.
constexpr u64 most_growth = 4;
constexpr u64 least_untimed_slices = 16;
/// A larger word is a float or a seed, and no count.
constexpr u32 largest_count = 1 << 28;
constexpr std::size_t most_uniform_words = 64;

u64 threads_in_a_slice(u64 threads, Seconds taken, const Capabilities& device) {
  // Or with late news every slice would seem too long, and the next be shorter still.
  const Seconds wanted = slice_time + 3 * device.news_delay;
  const double times = wanted / std::max(taken, Seconds(1e-6));
  return static_cast<u64>(std::min(static_cast<double>(threads) * times, 0x1p62));
}

}  // namespace

std::optional<Speed::Slices> Speed::slices_for(u64 threads, u64 fill, bool is_brief,
                                               const Magnitudes& job) const {
  // Each doubling of a number may have doubled the work.
  int doublings = 0;
  for (std::size_t i = 0; i < job.size() && !is_brief; ++i)
    doublings += std::max(job[i] - (i < timed_.size() ? timed_[i] : 0), 0);
  const u64 safe = threads_.value_or(is_brief ? brief_fills * fill : 0) >> std::min(doublings, 63);
  const u64 first = std::max(safe, fill);
  if (threads / 2 <= first) return {};
  const bool is_known = threads_ && doublings == 0;
  return Slices{first, is_known ? first : std::max(first, threads / least_untimed_slices)};
}

void Speed::note(u64 threads, Seconds taken, const Capabilities& device, const Magnitudes& job) {
  threads_ = threads_in_a_slice(threads, taken, device);
  timed_ = job;
}

u64 Speed::after(u64 threads, Seconds taken, const Capabilities& device, const Slices& slices) {
  return std::clamp(std::min(threads_in_a_slice(threads, taken, device), most_growth * threads),
                    device.resident_threads, slices.most);
}

Magnitudes magnitudes_of(const plan::Job& job, std::span<const plan::Operand> operands) {
  Magnitudes all;
  const auto add = [&](u32 number) { all.push_back(narrow<std::uint8_t>(std::bit_width(number))); };
  for (const u32 groups : job.groups.value()) add(groups);
  for (const plan::Job::Bound& bound : job.bound) add(bound.length);
  for (const plan::Job::Bound& bound : job.bound) {
    if (bound.given == plan::no_operand) continue;
    const plan::Operand& given = operands[bound.given];
    for (std::size_t i = 0; i < std::min(given.value.size() / 4, most_uniform_words); ++i) {
      const u32 word = given.word_at(4 * i);
      add(word < largest_count ? word : 0);
    }
  }
  return all;
}

}  // namespace quire::runtime
