#include "runtime/transfer/triples.hpp"

namespace quire::runtime {

Task<> copy_triples(Runtime& runtime, Region from, Region to, u32 scalar_bytes) {
  const bool pads = from.bytes() < to.bytes();
  const u64 from_pitch = (pads ? 3 : 4) * u64{scalar_bytes};
  const u64 to_pitch = (pads ? 4 : 3) * u64{scalar_bytes};
  const u64 count = to.bytes() / to_pitch;
  // Through buffers of its own, so that either region may lie anywhere and anyhow.
  const u64 widest = std::max(from_pitch, to_pitch);
  const u64 step = std::min(runtime.transfers.scratch_bytes() / 2 / widest, count);
  const Page source = co_await runtime.pool.acquire(step * widest);
  const Page target = co_await runtime.pool.acquire(step * widest);
  for (u64 first = 0; first < count; first += step) {
    const u64 rows = std::min(step, count - first);
    const Slice taken{source.get(), 0, rows * from_pitch, true};
    const Slice made{target.get(), 0, rows * to_pitch};
    co_await runtime.transfers.copy(from.part(first * from_pitch, taken.bytes), Region(taken));
    co_await runtime.transfers.repitch(taken, from_pitch, made, to_pitch);
    co_await runtime.transfers.copy(Region(made), to.part(first * to_pitch, made.bytes));
    co_await runtime.queue.pace();
  }
}

}  // namespace quire::runtime
