#include "runtime/transfer/staging.hpp"

#include <algorithm>

namespace quire::runtime {

namespace {

/// Smaller buffers cost more in waking the copying threads; more or larger ones gain nothing.
constexpr u64 buffer_bytes = 16 * mebibyte;
constexpr std::size_t ring_buffers = 4;
/// So many small jobs may be in flight.
constexpr std::size_t shared_buffers = 32;

}  // namespace

Error memory_gone() {
  return Error("a buffer was transferred or made smaller while this call was using it");
}

Task<backend::Buffer*> Staging::take(Ring& ring) {
  // Once the ring is full the call waits instead, which gives whoever polls the chance to stop it.
  if (ring.free.empty() && ring.all.size() < ring_buffers) context_.backend->poll();
  if (ring.free.empty() && ring.all.size() < ring_buffers) {
    auto buffer = co_await context_.allocate(buffer_bytes, ring.usage);
    ring.free.push_back(buffer.get());
    ring.all.push_back(std::move(buffer));
    context_.stats.staging_bytes += buffer_bytes;
  }
  co_await context_.scheduler.until([&] { return !ring.free.empty(); });
  backend::Buffer* buffer = ring.free.back();
  ring.free.pop_back();
  co_return buffer;
}

Task<> Staging::upload(Slice to, HostArray from) {
  for (u64 done = 0; done < from.bytes;) {
    if (open_ == nullptr) {
      backend::Buffer* buffer = co_await take(uploads_);
      open_ = buffer;
      open_bytes_ = 0;
      const auto reuse = [this, buffer] { uploads_.free.push_back(buffer); };
      queue_.around_submit([this] { context_.backend->unmap(*std::exchange(open_, nullptr)); },
                           [this, buffer, reuse] {
                             context_.backend->map(*buffer, buffer_bytes,
                                                   context_.scheduler.callback<>(reuse));
                           });
    }
    const u64 bytes = std::min(from.bytes - done, buffer_bytes - open_bytes_);
    if (!context_.backend->fill(*open_, open_bytes_, part_of(from, done, bytes)))
      throw memory_gone();
    queue_.record(
        backend::Copy{{open_, open_bytes_, round_up(bytes, 4)}, to.buffer, to.offset + done});
    open_bytes_ += round_up(bytes, 64);
    done += bytes;
    if (open_bytes_ == buffer_bytes) queue_.submit();
  }
  context_.stats.bytes_uploaded += from.bytes;
}

Task<> Staging::download(const Region& from, HostArray into) {
  Landing landing;
  u64 used = 0;
  u64 position = 0;
  for (const Slice& slice : from) {
    for (u64 done = 0; done < slice.bytes;) {
      if (landing.buffer == nullptr) landing.buffer = co_await take(downloads_);
      const u64 lead = (slice.offset + done) % 4;
      const u64 bytes = std::min(slice.bytes - done, buffer_bytes - used - lead);
      queue_.record(
          backend::Copy{{slice.buffer, slice.offset + done - lead, round_up(lead + bytes, 4)},
                        landing.buffer,
                        used});
      landing.parts.emplace_back(used + lead, part_of(into, position, bytes));
      used += round_up(lead + bytes, 4);
      done += bytes;
      position += bytes;
      if (used == buffer_bytes || position == into.bytes) {
        send(std::exchange(landing, {}), std::exchange(used, 0));
      }
    }
  }
  context_.stats.bytes_downloaded += into.bytes;
}

Task<Staging::Loan> Staging::lend_shared() {
  const auto free = [this] { return std::ranges::find(shared_, 1, &Loan::use_count); };
  if (free() == shared_.end() && shared_.size() < shared_buffers) {
    const u64 bytes = context_.capabilities.shared_bytes;
    shared_.push_back(co_await context_.allocate(bytes, backend::Usage::shared));
    context_.stats.staging_bytes += bytes;
  } else if (free() == shared_.end()) {
    queue_.submit();
    co_await context_.scheduler.until([&] { return free() != shared_.end(); });
  }
  co_return *free();
}

Task<> Staging::put(backend::Buffer& loan, u64 offset, HostArray from) {
  co_await settled(from);
  if (!context_.backend->fill(loan, offset, from)) throw memory_gone();
  context_.stats.bytes_uploaded += from.bytes;
}

Task<> Staging::put_zeros(backend::Buffer& loan, u64 offset, u64 bytes) {
  static constexpr std::array<std::byte, 4 * kibibyte> zeros{};
  for (u64 done = 0; done < bytes; done += zeros.size()) {
    const u64 count = std::min<u64>(bytes - done, zeros.size());
    std::ignore =
        context_.backend->fill(loan, offset + done, part_of(HostArray::of(zeros), 0, count));
  }
  return {};
}

void Staging::hold_until_done(const Loan& loan) {
  // A backend may keep a copy of its callback for a while after making it.
  queue_.when_done([held = std::make_shared<Loan>(loan)] { held->reset(); });
}

Task<> Staging::collect(Loan loan, u64 offset, HostArray into) {
  backend::Buffer* const buffer = loan.get();
  context_.stats.bytes_downloaded += into.bytes;
  send({.buffer = buffer, .parts = {{offset, std::move(into)}}, .loan = std::move(loan)},
       buffer->bytes());
  return {};
}

void Staging::send(Landing landing, u64 bytes) {
  queue_.submit();
  landing.call = context_.scheduler.caller().get();
  Landing& expected = landings_.emplace_back(std::move(landing));
  context_.backend->map(*expected.buffer, bytes,
                        context_.scheduler.callback<>([this, &expected] { arrive(expected); }));
}

void Staging::expect_idle() {
  Landing& expected = landings_.emplace_back();
  queue_.submit([this, &expected] { arrive(expected); });
}

void Staging::arrive(Landing& landing) {
  landing.arrived = true;
  for (; !landings_.empty() && landings_.front().arrived; landings_.pop_front(), ++landed_) {
    const Landing& next = landings_.front();
    if (next.buffer == nullptr) continue;
    for (const auto& [offset, into] : next.parts) {
      if (!context_.backend->drain(*next.buffer, offset, into) && !next.call->error)
        next.call->error = std::make_exception_ptr(memory_gone());
    }
    if (next.loan) continue;
    context_.backend->unmap(*next.buffer);
    downloads_.free.push_back(next.buffer);
  }
}

Task<> Staging::landed(u64 count, const detail::Outcome* call) {
  co_await context_.scheduler.until([&] { return landed_ >= count; }, call);
}

void Staging::forsake(const detail::Outcome& call) {
  for (Landing& landing : landings_) {
    if (landing.call == &call) landing.parts.clear();
  }
}

Task<> Staging::settled(const HostArray& memory) {
  u64 last = 0;
  for (std::size_t i = 0; i < landings_.size(); ++i) {
    for (const auto& [offset, into] : landings_[i].parts) {
      if (overlap(into, memory)) last = landed_ + i + 1;
    }
  }
  if (last != 0) co_await landed(last);
}

}  // namespace quire::runtime
