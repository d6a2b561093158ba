#include "backend/native/stopwatch.hpp"

#include <algorithm>
#include <bit>

namespace quire::backend::native {

namespace {

constexpr u64 span_bytes = 2 * sizeof(u64);

std::shared_ptr<Buffer> allocate_now(Backend& backend, u64 bytes, Usage usage) {
  std::shared_ptr<Buffer> buffer;
  backend.allocate(bytes, usage, [&](std::shared_ptr<Buffer> made) { buffer = std::move(made); });
  return buffer;
}

}  // namespace

std::unique_ptr<Stopwatch> Stopwatch::open(Backend& backend, std::string_view track) {
  const auto readings = allocate_now(backend, binding_alignment, Usage::control);
  const auto started = allocate_now(backend, binding_alignment, Usage::control);
  if (!readings || !started) return nullptr;
  return std::make_unique<Stopwatch>(backend, trace::new_track(track), readings, started);
}

Stopwatch::Stopwatch(Backend& backend, trace::Track track, std::shared_ptr<Buffer> readings,
                     std::shared_ptr<Buffer> started)
    : backend_(backend),
      track_(track),
      readings_(std::move(readings)),
      started_(std::move(started)) {}

void Stopwatch::calibrate(Callback<> done, u32 rounds) {
  if (rounds == 0) return done();
  submit({}, {}, [this, done = std::move(done), rounds] { calibrate(done, rounds - 1); });
}

void Stopwatch::submit(std::span<const Command> commands, std::vector<trace::Event> events,
                       Callback<> finished) {
  // A batch without events has an empty span, which still tells how the clocks stand.
  const u64 spans = std::max<u64>(events.size(), 1);
  const std::shared_ptr<Buffer> buffer = buffer_for(spans);
  std::vector<Command> timed;
  u64 index = 0;
  for (const Command& command : commands) {
    if (const auto* timestamp = std::get_if<Timestamp>(&command)) {
      keep_timestamp(*timestamp, timed);
      continue;
    }
    timed.insert(timed.end(), {Timestamp{}, command});
    read_clock(buffer.get(), index++, timed);
  }
  if (events.empty()) {
    timed.emplace_back(Timestamp{});
    read_clock(buffer.get(), 0, timed);
  }

  Awaited& awaited = awaited_.emplace_back(Awaited{std::move(finished), buffer ? 2U : 1U});
  const trace::Time submitted = trace::now();
  backend_.submit(timed, [this, &awaited] { signal(awaited); });
  if (!buffer) return;
  backend_.map(*buffer, spans * span_bytes,
               [this, &awaited, buffer, spans, submitted, events = std::move(events)]() mutable {
                 const trace::Time seen = trace::now();
                 std::vector<u64> ticks(2 * spans);
                 std::ignore = backend_.drain(*buffer, 0, HostArray::of(ticks));
                 backend_.unmap(*buffer);
                 spare_.push_back(buffer);
                 place(ticks, submitted, seen, events);
                 trace::write(track_, trace::Clock::device, events);
                 signal(awaited);
               });
}

void Stopwatch::map(Buffer& staging, u64 bytes, Callback<> mapped) {
  Awaited& awaited = awaited_.emplace_back(Awaited{std::move(mapped)});
  backend_.map(staging, bytes, [this, &awaited] { signal(awaited); });
}

/// A device has one clock, which each command restarts. So the runtime's start is kept aside.
void Stopwatch::keep_timestamp(const Timestamp& timestamp, std::vector<Command>& commands) const {
  commands.emplace_back(Timestamp{});
  commands.emplace_back(Timestamp{timestamp.result != nullptr ? timestamp.result : started_.get()});
  if (timestamp.result != nullptr)
    commands.emplace_back(Copy{{started_.get(), sizeof(u64), sizeof(u64)}, timestamp.result, 0});
}

void Stopwatch::read_clock(Buffer* into, u64 index, std::vector<Command>& commands) const {
  commands.emplace_back(Timestamp{readings_.get()});
  if (into != nullptr)
    commands.emplace_back(Copy{{readings_.get(), 0, span_bytes}, into, index * span_bytes});
}

std::shared_ptr<Buffer> Stopwatch::buffer_for(u64 spans) {
  const u64 bytes = std::bit_ceil(std::max(spans * span_bytes, 4 * kibibyte));
  const auto found = std::ranges::find(spare_, bytes, &Buffer::bytes);
  if (found == spare_.end()) return allocate_now(backend_, bytes, Usage::download);
  std::shared_ptr<Buffer> buffer = std::move(*found);
  spare_.erase(found);
  return buffer;
}

/// A batch follows the last by what the device's clock says. But it cannot start before it was
/// submitted, nor end after it was seen to, and those two bounds set the clocks and undo any drift.
void Stopwatch::place(std::span<const u64> ticks, trace::Time submitted, trace::Time seen,
                      std::span<trace::Event> events) {
  const Seconds tick(backend_.description().seconds_per_tick);
  // A clock may wrap around, or be reset when the device sleeps.
  const auto between = [&](u64 from, u64 to) {
    return trace::Time(tick * static_cast<double>(std::max(from, to) - from));
  };
  const trace::Time expected = last_end_ + between(last_tick_.value_or(ticks[0]), ticks[0]);
  const trace::Time latest = seen - between(ticks[0], ticks.back());
  trace::Time at = std::max({std::min(expected, latest), submitted, last_end_});
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    if (i > 0) at += between(ticks[i - 1], ticks[i]);
    if (i / 2 < events.size()) (i % 2 == 0 ? events[i / 2].start : events[i / 2].end) = at;
  }
  last_tick_ = ticks.back();
  last_end_ = at;
}

void Stopwatch::signal(Awaited& awaited) {
  --awaited.signals_left;
  while (!awaited_.empty() && awaited_.front().signals_left == 0) {
    const Callback<> callback = std::move(awaited_.front().callback);
    awaited_.pop_front();
    callback();
  }
}

}  // namespace quire::backend::native
