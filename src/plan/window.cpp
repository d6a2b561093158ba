#include "plan/window.hpp"

namespace quire::plan {

Window::Window(Residence& residence, bool alternates, u64 stride, const WindowSize& size,
               const Backing& backing)
    : buffer_(residence.pages.front()),
      second_(residence.second),
      alternates_(alternates),
      stride_(stride),
      size_(size),
      backing_(backing) {
  if (backing.is_new) unstored_ = {0, static_cast<i64>(backing.home.bytes / stride) - 1};
}

void Window::move_to(Steps& steps, const IntervalSet& next) {
  if (next == held_) return;
  const IntervalSet kept = kept_for(next);
  if (alternates_) {
    std::swap(buffer_, second_);
  } else {
    // WebGPU cannot copy within one buffer.
    for (const Interval part : kept)
      steps.emplace_back(step::Move{place_in(buffer_, held_, part), place_in(second_, kept, part)});
  }
  for (const Interval part : kept) {
    steps.emplace_back(step::Move{place_in(second_, alternates_ ? held_ : kept, part),
                                  place_in(buffer_, next, part)});
  }
  held_ = next;

  const auto load = [&](const std::optional<Place>& from, const IntervalSet& elements) {
    for (const Interval part : elements) {
      const Place to = place_in(buffer_, held_, part);
      if (from) {
        steps.emplace_back(step::Move{place_on_host(*from, part), to});
      } else {
        steps.emplace_back(step::Zero{to});
      }
    }
  };
  load(backing_.home, next - kept - unstored_);
  load(backing_.source, (next - kept) & unstored_);
}

void Window::store(Steps& steps, const IntervalSet& elements) {
  for (const Interval part : elements)
    steps.emplace_back(
        step::Move{place_in(buffer_, held_, part), place_on_host(backing_.home, part)});
  if (!unstored_.empty()) unstored_ = unstored_ - elements;
}

void Window::zero_the_rest(Steps& steps) {
  for (const Interval part : std::exchange(unstored_, {}))
    steps.emplace_back(step::Zero{place_on_host(backing_.home, part)});
}

Place Window::place_in(const Place& memory, const IntervalSet& layout, Interval part) const {
  return memory.part(layout.count_below(part.low) * stride_, part.count() * stride_);
}

Place Window::place_on_host(const Place& memory, Interval part) const {
  return memory.part(static_cast<u64>(part.low) * stride_, part.count() * stride_);
}

}  // namespace quire::plan
