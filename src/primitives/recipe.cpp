#include "primitives/recipe.hpp"

#include <algorithm>
#include <bit>

namespace quire::primitives {

using detail::Access;
using runtime::Runtime;
using runtime::Task;

namespace {

Task<> transfer(Runtime& runtime, const Recipe::Transfer& one) {
  if (!one.from.storage) return runtime.transfers.clear(one.to.view.region());
  if (one.to.is_on_device()) return runtime.transfers.copy(one.from.region(), one.to.view.region());
  return runtime.transfers.download(one.from.region(), one.to.host);
}

Task<> carry_out(Runtime& runtime, Recipe::Steps& steps) {
  for (const View& scratch : steps.scratch) co_await allocate(runtime, scratch);
  const Capabilities& device = runtime.context.capabilities;
  for (std::size_t i = 0; device.takes_spirv() && i < steps.signals.size(); ++i) {
    const View& words = steps.signals[i];
    const auto buffer = co_await runtime.context.allocate(bytes_in(words), backend::Usage::control);
    *words.storage = runtime::Storage(runtime.pool.hold(buffer), 4, device);
  }
  for (const Recipe::Transfer& one : steps.first) co_await transfer(runtime, one);
  if (!steps.jobs.empty())
    co_await runtime::execute(runtime, steps.jobs, {}, detail::Caller::goes_on);
  for (const Recipe::Transfer& one : steps.last) co_await transfer(runtime, one);
}

}  // namespace

View part_of(const View& whole, u64 first, u64 count, u32 bytes) {
  return {whole.storage, {whole.window.offset + first * bytes, count * bytes}, {bytes}};
}

Task<> allocate(Runtime& runtime, View scratch) {
  co_await scratch.storage->reserve(runtime, bytes_in(scratch), runtime::Storage::Growth::exact);
  scratch.storage->set_bytes(bytes_in(scratch));
}

View unallocated(const Capabilities& device, u64 count, u32 bytes) {
  return {std::make_shared<runtime::Storage>(bytes, device), {0, count * bytes}, {bytes}};
}

Recipe::Recipe(Device device)
    : device_(std::move(device)), capabilities_(Access::engine(device_)->capabilities()) {}

View Recipe::view(const AnyArray& array) const {
  if (array.device() != device_) fail("the two arrays are on different devices");
  return Access::view(array.slice(0, array.size()));
}

AnyArray Recipe::result(u64 count, Element element) {
  AnyArray array(device_, element);
  const Future<>& allocation =
      allocations_.emplace_back(detail::resize_for_overwrite(array, count));
  if (allocation.ready()) allocation.get();
  return array;
}

View Recipe::scratch(u64 count, u32 bytes) {
  return steps_.scratch.emplace_back(unallocated(capabilities_, count, bytes));
}

View Recipe::signals(u64 count) {
  const View& words = steps_.signals.emplace_back(unallocated(capabilities_, count, 4));
  clear(words);
  return words;
}

void Recipe::clear(const View& array) { copy_first({}, array); }

void Recipe::copy_first(const View& from, const View& to) { steps_.first.push_back({from, to}); }

void Recipe::add(runtime::Call job) { steps_.jobs.push_back(std::move(job)); }

void Recipe::copy_last(const View& from, const View& to) { steps_.last.push_back({from, to}); }

void Recipe::read_last(const View& from, const HostArray& to) { steps_.last.push_back({from, to}); }

u64 Recipe::part_words(u64 arrays, u64 taken) const {
  if (capabilities_.page_tables) return u32_max;
  constexpr u64 most_bound_pages = 64;
  const u64 free =
      capabilities_.storage_buffers - std::min<u64>(taken, capabilities_.storage_buffers);
  return std::clamp<u64>(free / arrays, 1, most_bound_pages) *
         std::bit_floor(capabilities_.page_bytes / 4);
}

Future<> Recipe::run() {
  return Access::after(
      allocations_,
      Access::start(Access::engine(device_), [steps = std::move(steps_)](Runtime& runtime) mutable {
        return carry_out(runtime, steps);
      }));
}

}  // namespace quire::primitives
