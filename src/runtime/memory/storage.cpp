#include "runtime/memory/storage.hpp"

#include <algorithm>
#include <bit>

#include "plan/pages.hpp"
#include "runtime/runtime.hpp"

namespace quire::runtime {

using backend::new_identity;

Storage::Storage(u64 stride, const Capabilities& device)
    : stride_(stride),
      page_bytes_(plan::page_bytes_for(stride, device.page_bytes)),
      identity_(new_identity()),
      allocation_bytes_(device.allocation_bytes) {}

Storage::Storage(const plan::Scratch& scratch)
    : page_bytes_(scratch.page_bytes), identity_(new_identity()), is_spilled_(scratch.is_spilled) {}

Storage::Storage(Page foreign, u64 stride, const Capabilities& device)
    : stride_(stride),
      page_bytes_(plan::page_bytes_for(stride, device.storage_bytes)),
      bytes_(round_down(foreign->bytes(), 4)),
      identity_(new_identity()),
      is_foreign_(true) {
  for (u64 offset = 0; offset < bytes_; offset += page_bytes_)
    pages_.push_back({nullptr, {foreign.get(), offset, std::min(bytes_ - offset, page_bytes_)}});
  if (!pages_.empty()) pages_[0].allocation = std::move(foreign);
}

u64 Storage::generation() {
  const std::pair now(identity_, bytes_);
  return generation_ += std::exchange(last_asked_, now) != now ? 1 : 0;
}

u64 Storage::capacity_bytes() const {
  return pages_.empty() ? 0 : (pages_.size() - 1) * page_bytes_ + pages_.back().slice.bytes;
}

u64 Storage::joined_bytes() const {
  const auto end = std::ranges::partition_point(
      pages_, [&](const Held& page) { return page.slice.buffer == pages_[0].slice.buffer; });
  return std::min(static_cast<u64>(end - pages_.begin()) * page_bytes_, capacity_bytes());
}

Region Storage::region(u64 offset, u64 bytes) const {
  Region slices;
  for (const u64 end = offset + bytes; offset < end;) {
    const u64 within = offset % page_bytes_;
    const u64 count = std::min(end - offset, page_bytes_ - within);
    const Slice& page = pages_[static_cast<std::size_t>(offset / page_bytes_)].slice;
    slices.append({page.buffer, page.offset + within, count, offset + count >= bytes_});
    offset += count;
  }
  return slices;
}

Task<std::vector<Storage::Held>> Storage::try_allocate(Runtime& runtime, u64 start, u64 capacity,
                                                       u64 page_bytes) const {
  std::vector<Held> fresh;
  const u64 whole = std::min(plan::buffer_bytes_for(capacity), round_up(capacity, page_bytes));
  if (start == 0 && capacity > page_bytes && whole <= allocation_bytes_) {
    if (Page all = co_await runtime.pool.try_acquire(whole)) {
      for (u64 offset = 0; offset < whole; offset += page_bytes)
        fresh.push_back({nullptr, {all.get(), offset, std::min(whole - offset, page_bytes)}});
      fresh[0].allocation = std::move(all);
      co_return fresh;
    }
  }
  for (u64 offset = start; offset < capacity; offset += page_bytes) {
    const u64 bytes = std::min(plan::buffer_bytes_for(capacity - offset), page_bytes);
    Task<Page> asked =
        is_spilled_ ? runtime.pool.try_spill(bytes) : runtime.pool.try_acquire(bytes);
    Page page = co_await asked;
    if (!page) co_return std::vector<Held>();
    const Slice slice = all_of(*page);
    fresh.push_back({std::move(page), slice});
  }
  co_return fresh;
}

Task<bool> Storage::try_repage(Runtime& runtime, std::size_t kept, u64 page_bytes, u64 capacity) {
  const u64 start = kept * page_bytes;
  if (!is_spilled_ && capacity - start > runtime.pool.free_bytes()) co_return false;
  std::vector<Held> fresh = co_await try_allocate(runtime, start, capacity, page_bytes);
  if (fresh.empty() && start < capacity) co_return false;
  Region moved_to;
  for (const Held& page : fresh) {
    const u64 offset = start + moved_to.bytes();
    if (offset >= bytes_) break;
    moved_to.append(
        {page.slice.buffer, page.slice.offset, std::min(bytes_ - offset, page_bytes), true});
  }
  if (start < bytes_) co_await runtime.transfers.copy(region(start, bytes_ - start), moved_to);
  pages_.resize(kept);
  std::ranges::move(fresh, std::back_inserter(pages_));
  page_bytes_ = page_bytes;
  identity_ = new_identity();
  co_return true;
}

u64 Storage::stranded_bytes(std::size_t kept) const {
  if (pages_.empty() || pages_[0].allocation->bytes() <= page_bytes_) return 0;
  return pages_[0].allocation->bytes() - std::min(joined_bytes(), kept * page_bytes_);
}

Task<bool> Storage::try_rebuild(Runtime& runtime, u64 capacity) {
  const u64 needed = plan::buffer_bytes_for(capacity);
  const u64 free_bytes = runtime.pool.free_bytes();
  if (needed <= free_bytes) co_return co_await try_repage(runtime, 0, page_bytes_, capacity);
  if (needed - free_bytes > capacity_bytes() + stranded_bytes(pages_.size())) co_return false;

  const Scheduler::Unstoppable whole(runtime.context.scheduler);
  const auto contents = std::make_shared<std::vector<std::byte>>(narrow<std::size_t>(bytes_));
  const HostArray held = HostArray::of(*contents, contents);
  co_await runtime.transfers.download(region(0, bytes_), held);
  co_await runtime.staging.all_landed();
  pages_.clear();
  identity_ = new_identity();
  pages_ = co_await try_allocate(runtime, 0, capacity, page_bytes_);
  if (pages_.empty()) {
    runtime.give_up("the memory that an array was moving to was taken");
    runtime.context.scheduler.check();
  }
  co_await runtime.transfers.upload(region(0, bytes_), held);
  co_return true;
}

Task<bool> Storage::try_reserve(Runtime& runtime, u64 bytes) {
  return try_repage(runtime, static_cast<std::size_t>(capacity_bytes() / page_bytes_), page_bytes_,
                    bytes);
}

void Storage::refuse_if_shared() const {
#ifndef __EMSCRIPTEN__
  if (share_count > 0) {
    fail(
        "this call would move an array that another library's tensor shares; drop the tensor "
        "first");
  }
#endif
}

Task<> Storage::reserve(Runtime& runtime, u64 bytes, Growth growth) {
  if (bytes <= capacity_bytes()) co_return;
  refuse_if_shared();
  const auto full = static_cast<std::size_t>(capacity_bytes() / page_bytes_);
  bool done = false;
  if (growth == Growth::with_room && !pages_.empty()) {
    // The first page doubles, so that less than a page is copied in all. Later ones come whole.
    const u64 roomy = bytes < page_bytes_ ? std::bit_ceil(divide_up(bytes, stride_)) * stride_
                                          : round_up(bytes, page_bytes_);
    done = co_await try_reserve(runtime, roomy);
  }
  if (!done) done = co_await try_reserve(runtime, bytes);
  if (!done && stranded_bytes(full) > 0) done = co_await try_rebuild(runtime, bytes);
  // Memory may be there, but in smaller pieces. Full pages stay as they are.
  for (u64 smaller = page_bytes_ / 4;
       !done && full == 0 && smaller >= std::max(least_retry_bytes, 4 * stride_); smaller /= 4) {
    if (smaller < bytes) done = co_await try_repage(runtime, 0, smaller, bytes);
  }
  if (!done) runtime.pool.refuse(plan::buffer_bytes_for(bytes - full * page_bytes_));
}

Task<> Storage::resize(Runtime& runtime, u64 bytes) {
  if (bytes > bytes_) {
    co_await reserve(runtime, bytes, Growth::with_room);
    co_await runtime.transfers.clear(region(bytes_, bytes - bytes_));
  }
  bytes_ = bytes;
}

Task<> Storage::join(Runtime& runtime) {
  refuse_if_shared();
  const u64 capacity = capacity_bytes();
  const u64 needed = plan::buffer_bytes_for(capacity);
  if (needed > allocation_bytes_) {
    fail("the array lies in {} pages, which page_bytes or the device's limits keep apart",
         pages_.size());
  }
  const bool has_moved = co_await try_rebuild(runtime, capacity);
  if (!has_moved || joined_bytes() < bytes_) runtime.pool.refuse(needed);
}

Task<> Storage::shrink_to_fit(Runtime& runtime) {
  refuse_if_shared();
  const auto needed = static_cast<std::size_t>(divide_up(bytes_, page_bytes_));
  const u64 tail = bytes_ % page_bytes_;
  const bool has_slack = tail != 0 && plan::buffer_bytes_for(tail) < pages_[needed - 1].slice.bytes;
  // Without room for a smaller allocation, the larger one stays.
  if (needed > 0 && bytes_ <= joined_bytes() &&
      stranded_bytes(0) > plan::buffer_bytes_for(bytes_)) {
    co_await try_rebuild(runtime, bytes_);
  } else {
    pages_.resize(needed);
    identity_ = new_identity();
    if (has_slack && pages_.back().allocation)
      co_await try_repage(runtime, needed - 1, page_bytes_, bytes_);
  }
  runtime.pool.free_idle();
}

}  // namespace quire::runtime
