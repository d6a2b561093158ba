#include "runtime/memory/pool.hpp"

#include <algorithm>

#include "plan/pages.hpp"

namespace quire::runtime {

namespace {

constexpr std::size_t most_idle_buffers = 256;
constexpr u64 most_idle_pages = 4;
constexpr u64 least_idle_allowance = 256 * mebibyte;

}  // namespace

void ReturnToPool::operator()(backend::Buffer* /*owned*/) {
  if (is_counted) return pool->keep(std::move(owner));
  // A buffer must outlive the commands that mention it, until they are submitted.
  pool->queue_.submit();
  owner.reset();
}

Task<Page> Pool::try_spill(u64 bytes) {
  // An earlier job's may linger until the device is done with it.
  co_await queue_.drain();
  const auto buffer = co_await context_.try_allocate(bytes, backend::Usage::shared);
  co_return hold(buffer);
}

Page Pool::hold(const std::shared_ptr<backend::Buffer>& buffer) {
  return {buffer.get(), ReturnToPool{this, buffer, false}};
}

std::shared_ptr<backend::Texture> Pool::hold(std::shared_ptr<backend::Texture> texture,
                                             u64 counted_bytes) {
  backend::Texture* const address = texture.get();
  return {address, [this, counted_bytes, owner = std::move(texture)](backend::Texture*) mutable {
            queue_.submit();
            owner.reset();
            lingering_bytes_ += counted_bytes;
            context_.stats.bytes_allocated -= counted_bytes;
          }};
}

Task<> Pool::make_room(u64 bytes, bool is_second_try) {
  const auto over = [&](u64 more) {
    return is_second_try || (limit_ != 0 && context_.stats.bytes_allocated + more > limit_);
  };
  while (!idle_.empty() && over(bytes)) free_oldest();
  if (!over(bytes + lingering_bytes_)) co_return;
  // Even with nothing to send: a page that was lent may be waiting for the application's work.
  queue_.submit([] {});
  co_await queue_.drain();
  lingering_bytes_ = 0;
}

void Pool::count(u64 bytes) {
  Stats& stats = context_.stats;
  stats.bytes_allocated += bytes;
  stats.peak_bytes_allocated = std::max(stats.peak_bytes_allocated, stats.bytes_allocated);
}

Task<std::shared_ptr<backend::Texture>> Pool::acquire(TextureShape shape) {
  using Made = std::shared_ptr<backend::Texture>;
  const u64 bytes = shape.bytes();
  for (int attempt = 0; attempt < 2 && bytes <= free_bytes(); ++attempt) {
    co_await make_room(bytes, attempt > 0);
    Made texture = co_await context_.scheduler.result_of<Made>(
        [&](auto done) { context_.backend->allocate(shape, std::move(done)); });
    if (!texture) continue;
    count(bytes);
    co_return hold(std::move(texture), bytes);
  }
  refuse(bytes);
}

Task<Page> Pool::try_acquire(u64 bytes) {
  std::shared_ptr<backend::Buffer> buffer;
  if (const auto kept = std::ranges::find(idle_, bytes, &backend::Buffer::bytes);
      kept != idle_.end()) {
    buffer = std::move(*kept);
    idle_.erase(kept);
    idle_bytes_ -= bytes;
  }
  for (int attempt = 0; attempt < 2 && !buffer && bytes <= free_bytes(); ++attempt) {
    co_await make_room(bytes, attempt > 0);
    buffer = co_await context_.try_allocate(bytes, backend::Usage::page);
    if (buffer) count(bytes);
  }
  Page page(buffer.get(), ReturnToPool{this, buffer});
  co_return page;
}

Task<Page> Pool::acquire(u64 bytes) {
  Page page = co_await try_acquire(plan::buffer_bytes_for(bytes));
  if (!page) refuse(plan::buffer_bytes_for(bytes));
  co_return page;
}

u64 Pool::free_bytes() const {
  return limit_ == 0 ? ~u64{0} : limit_ - (context_.stats.bytes_allocated - idle_bytes_);
}

void Pool::refuse(u64 bytes) const {
  const std::string in_use = readable_bytes(context_.stats.bytes_allocated - idle_bytes_);
  if (bytes > free_bytes()) {
    fail(Error::Kind::memory,
         "out of device memory: {} more is needed, with {} in use and a memory limit of {}",
         readable_bytes(bytes), in_use, readable_bytes(limit_));
  }
  fail(Error::Kind::memory, "out of device memory: the device refused {} more, with {} in use",
       readable_bytes(bytes), in_use);
}

void Pool::keep(std::shared_ptr<backend::Buffer> buffer) {
  idle_bytes_ += buffer->bytes();
  idle_.push_front(std::move(buffer));
  // Work on an array often needs as much again for a while.
  const u64 allowance =
      context_.stats.bytes_allocated - idle_bytes_ +
      std::max(most_idle_pages * context_.capabilities.page_bytes, least_idle_allowance);
  while (idle_bytes_ > allowance || idle_.size() > most_idle_buffers) free_oldest();
}

void Pool::free_oldest() {
  // A buffer must outlive the commands that mention it, until they are submitted.
  queue_.submit();
  const u64 bytes = idle_.back()->bytes();
  idle_.pop_back();
  idle_bytes_ -= bytes;
  lingering_bytes_ += bytes;
  context_.stats.bytes_allocated -= bytes;
}

}  // namespace quire::runtime
