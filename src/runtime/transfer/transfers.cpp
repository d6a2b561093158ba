#include "runtime/transfer/transfers.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "embedded/copy.hpp"
#include "embedded/patch.hpp"
#include "embedded/repitch.hpp"

namespace quire::runtime {

namespace {

/// A smaller copy would not repay the compile.
constexpr u64 least_kernel_copy_bytes = 4 * mebibyte;

/// A slice as the bytes before its first whole word, its whole words, and the bytes after them.
std::array<Slice, 3> split_at_words(const Slice& slice) {
  const u64 head = std::min(round_up(slice.offset, 4) - slice.offset, slice.bytes);
  const u64 body = slice.open_end ? slice.bytes - head : round_down(slice.bytes - head, 4);
  return {{{slice.buffer, slice.offset, head},
           {slice.buffer, slice.offset + head, body},
           {slice.buffer, slice.offset + head + body, slice.bytes - head - body}}};
}

/// An application's buffer is a whole array, so the first slice tells.
void require_use(const Region& region, Uses wanted) {
  if (region.bytes() > 0 && (region.front().buffer->uses & wanted) == 0)
    fail("the application's buffer is not for {}, which this call needs", describe_use(wanted));
}

Region start_of(const Page& page, u64 bytes) { return Region({page.get(), 0, bytes, true}); }

/// How much further on `to` lies than `from`, in the buffers that both use. Nothing if there are
/// none.
std::optional<i64> distance_between(const Region& from, const Region& to) {
  // How far into `from` each of its buffers would start, were it there whole.
  std::unordered_map<const backend::Buffer*, i64> starts;
  u64 position = 0;
  for (const Slice& source : from) {
    starts[source.buffer] = static_cast<i64>(position - source.offset);
    position += source.bytes;
  }
  position = 0;
  for (const Slice& target : to) {
    if (const auto found = starts.find(target.buffer); found != starts.end())
      return found->second - static_cast<i64>(position - target.offset);
    position += target.bytes;
  }
  return std::nullopt;
}

}  // namespace

struct Transfers::Patch {
  u32 first_thread = 0;
  u32 threads = 0;
  u32 threads_per_piece = 0;
  u32 piece_bytes = 0;
  u32 source_offset = 0;
  u32 destination_offset = 0;
  u32 indices = 0;
  u32 has_indices = 0;
};

Transfers::Transfers(Context& context, Queue& queue, Pool& pool, Staging& staging)
    : context_(context),
      queue_(queue),
      pool_(pool),
      staging_(staging),
      patcher_(context, queue, embedded::patch),
      copier_(context, queue, embedded::copy),
      repitcher_(context, queue, embedded::repitch) {}

u64 Transfers::scratch_bytes() const {
  return std::bit_floor(std::clamp(pool_.free_bytes(), binding_alignment, 16 * mebibyte));
}

Task<> Transfers::patch(Patch job, u64 pieces, Slice source, Slice destination) {
  constexpr u64 block_threads = least_invocations;
  for (const Slice& bound : {source, destination}) require_use(Region(bound), use::storage);
  const auto widen = [](Slice& slice) {
    const u64 lead = slice.offset % binding_alignment;
    slice = {slice.buffer, slice.offset - lead, round_up(lead + slice.bytes, 4)};
    return static_cast<u32>(lead);
  };
  const u32 source_lead = widen(source);
  job.source_offset += source_lead;
  job.indices += source_lead / 4;
  job.destination_offset += widen(destination);
  const bool aligned = job.piece_bytes % 4 == 0 && job.destination_offset % 4 == 0;
  job.threads_per_piece = (job.piece_bytes + (aligned ? 0 : 6)) / 4;
  job.threads = narrow<u32>(pieces * job.threads_per_piece);
  const auto group = co_await patcher_.bind(sizeof job, source, destination);
  for (u64 left = divide_up(job.threads, block_threads); left > 0;) {
    const u64 blocks = std::min<u64>(left, context_.capabilities.workgroups);
    patcher_.dispatch(group, job, narrow<u32>(blocks));
    job.first_thread += narrow<u32>(blocks * block_threads);
    left -= blocks;
  }
}

Task<> Transfers::upload_ragged(Slice to, HostArray from) {
  if (to.bytes == 0) co_return;
  const Page scratch = co_await pool_.acquire(to.bytes);
  const Slice held{scratch.get(), 0, to.bytes};
  co_await staging_.upload(held, from);
  co_await copy_slice(held, to);
}

Task<> Transfers::upload(Region to, HostArray from) {
  require_use(to, use::copy_to);
  co_await staging_.settled(from);
  u64 position = 0;
  for (const Slice& slice : to) {
    const std::array parts = split_at_words(slice);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].bytes == 0) continue;
      const HostArray bytes = part_of(from, position, parts[i].bytes);
      position += parts[i].bytes;
      if (i == 1) {
        co_await staging_.upload(parts[i], bytes);
      } else {
        co_await upload_ragged(parts[i], bytes);
      }
    }
  }
}

Task<> Transfers::download(Region from, HostArray into) {
  require_use(from, use::copy_from);
  co_await staging_.download(from, into);
}

Task<> Transfers::copy_by_kernel(Slice& from, Slice& to) {
  constexpr u64 quad_bytes = 16;
  const u64 bytes = round_down(std::min(to.bytes, gibibyte), quad_bytes);
  const std::array<u32, 4> quads{static_cast<u32>(bytes / quad_bytes)};
  const Slice source{from.buffer, from.offset, bytes};
  const Slice destination{to.buffer, to.offset, bytes};
  const auto group = co_await copier_.bind(sizeof quads, source, destination);
  copier_.dispatch(group, quads,
                   std::min(quads[0] / least_invocations, context_.capabilities.workgroups));
  for (Slice* rest : {&from, &to}) {
    rest->offset += bytes;
    rest->bytes -= bytes;
  }
}

Task<> Transfers::copy_slice(Slice from, Slice to) {
  const bool can_bind = (from.buffer->uses & to.buffer->uses & use::storage) != 0;
  while (can_bind && to.bytes >= least_kernel_copy_bytes &&
         (from.offset | to.offset) % binding_alignment == 0)
    co_await copy_by_kernel(from, to);
  if (to.bytes == 0) co_return;
  if (from.offset % 4 == 0 && to.offset % 4 == 0 && (to.bytes % 4 == 0 || to.open_end)) {
    queue_.record(
        backend::Copy{{from.buffer, from.offset, round_up(to.bytes, 4)}, to.buffer, to.offset});
    co_return;
  }
  // The kernel counts bytes in 32 bits.
  for (u64 done = 0; done < to.bytes; done += gibibyte) {
    const u64 bytes = std::min(to.bytes - done, gibibyte);
    const Patch job{.piece_bytes = static_cast<u32>(bytes)};
    const Slice source{from.buffer, from.offset + done, bytes};
    const Slice destination{to.buffer, to.offset + done, bytes};
    co_await patch(job, 1, source, destination);
  }
}

Task<> Transfers::copy_apart(Region from, Region to) {
  require_use(from, use::copy_from);
  require_use(to, use::copy_to);
  u64 position = 0;
  for (const Slice& target : to) {
    Slice rest = target;
    const Region sources = from.part(position, target.bytes);
    for (const Slice& source : sources) {
      const Slice part{rest.buffer, rest.offset, source.bytes,
                       rest.open_end && source.bytes == rest.bytes};
      co_await copy_slice(source, part);
      rest.offset += source.bytes;
      rest.bytes -= source.bytes;
    }
    position += target.bytes;
    if (position < to.bytes()) co_await queue_.pace();
  }
}

Task<> Transfers::copy(Region from, Region to) {
  const u64 bytes = to.bytes();
  context_.stats.bytes_copied += bytes;
  const std::optional distance = distance_between(from, to);
  // WebGPU cannot copy within a buffer at all.
  if (!distance ||
      (context_.capabilities.takes_spirv() && std::cmp_greater_equal(std::abs(*distance), bytes))) {
    co_return co_await copy_apart(from, to);
  }

  // Like memmove, start at the end that is overwritten last.
  const u64 step = std::min(scratch_bytes(), bytes);
  const Page scratch = co_await pool_.acquire(step);
  for (u64 done = 0; done < bytes; done += step) {
    const u64 count = std::min(step, bytes - done);
    const u64 offset = *distance > 0 ? bytes - done - count : done;
    co_await copy_apart(from.part(offset, count), start_of(scratch, count));
    co_await copy_apart(start_of(scratch, count), to.part(offset, count));
    co_await queue_.pace();
  }
}

Task<> Transfers::repitch(Slice from, u64 from_pitch, Slice to, u64 to_pitch) {
  const auto rows = static_cast<u32>(to.bytes / to_pitch);
  for (Slice* slice : {&from, &to}) slice->bytes = round_up(slice->bytes, 4);
  const std::array job{rows, static_cast<u32>(from_pitch), static_cast<u32>(to_pitch),
                       static_cast<u32>(to.bytes / 4)};
  const auto group = co_await repitcher_.bind(sizeof job, from, to);
  repitcher_.dispatch(group, job,
                      std::min(job[3] / least_invocations + 1, context_.capabilities.workgroups));
}

Task<> Transfers::clear(Region region) {
  require_use(region, use::copy_to);
  static constexpr std::array<std::byte, 4> zeros{};
  const HostArray word = HostArray::of(zeros);
  for (const Slice& slice : region) {
    const std::array parts = split_at_words(slice);
    if (parts[1].bytes > 0) {
      queue_.record(backend::Clear{{slice.buffer, parts[1].offset, round_up(parts[1].bytes, 4)}});
    }
    co_await upload_ragged(parts[0], part_of(word, 0, parts[0].bytes));
    co_await upload_ragged(parts[2], part_of(word, 0, parts[2].bytes));
  }
}

Task<> Transfers::fill(Region region, HostArray element) {
  const u64 bytes = region.bytes();
  if (bytes == 0) co_return;
  // A run of elements is doubled between two buffers, and then stamped along the region.
  const u64 run = std::min(
      std::max(std::bit_floor(scratch_bytes() / 2 / element.bytes), u64{1}) * element.bytes, bytes);
  const Page pattern = co_await pool_.acquire(run);
  const Page spare = co_await pool_.acquire(run);
  co_await upload(start_of(pattern, element.bytes), element);
  for (u64 made = element.bytes; made < run; made *= 2) {
    const u64 more = std::min(made, run - made);
    co_await copy_apart(start_of(pattern, more), start_of(spare, more));
    co_await copy_apart(start_of(spare, more), start_of(pattern, made + more).part(made, more));
  }
  for (u64 done = 0; done < bytes; done += run) {
    co_await copy_apart(start_of(pattern, run), region.part(done, std::min(run, bytes - done)));
    co_await queue_.pace();
  }
}

Task<> Transfers::zero(HostArray memory) {
  co_await staging_.settled(memory);
  if (!context_.backend->zero(memory)) throw memory_gone();
}

Task<> Transfers::scatter(Region to, u32 piece_bytes, std::span<const u32> indices,
                          std::span<const std::byte> values) {
  require_use(to, use::copy_to);
  const auto batch =
      static_cast<std::size_t>(std::max<u64>(scratch_bytes() / (piece_bytes + 4), 1));
  for (std::size_t done = 0; done < indices.size(); done += batch) {
    const std::size_t count = std::min(batch, indices.size() - done);
    co_await scatter_batch(to, piece_bytes, indices.subspan(done, count),
                           values.subspan(done * piece_bytes, count * piece_bytes));
  }
}

Task<> Transfers::scatter_batch(const Region& to, u32 piece_bytes, std::span<const u32> indices,
                                std::span<const std::byte> values) {
  const Page payload = co_await pool_.acquire(indices.size_bytes() + values.size());
  const Slice index_part{payload.get(), 0, indices.size_bytes()};
  const Slice value_part{payload.get(), indices.size_bytes(), values.size()};
  co_await staging_.upload(index_part, HostArray::of(indices));
  co_await staging_.upload(value_part, HostArray::of(values));

  u64 end = 0;
  std::size_t next = 0;
  for (const Slice& slice : to) {
    const u64 start = std::exchange(end, end + slice.bytes);
    const auto inside = [&](u32 index) { return (index + u64{1}) * piece_bytes <= end; };
    const auto count =
        static_cast<std::size_t>(std::ranges::partition_point(indices.subspan(next), inside) -
                                 indices.subspan(next).begin());
    if (count > 0) {
      const Patch job{.piece_bytes = piece_bytes,
                      .source_offset = narrow<u32>(value_part.offset + next * piece_bytes),
                      .destination_offset = static_cast<u32>(-start),
                      .indices = narrow<u32>(next),
                      .has_indices = 1};
      co_await patch(job, count, all_of(*payload), slice);
      next += count;
    }
    if (next < indices.size() && u64{indices[next]} * piece_bytes < end) {
      // This piece runs on into the next page, or past the end.
      const Region source({payload.get(), value_part.offset + next * piece_bytes, piece_bytes});
      co_await copy_apart(source, to.part(u64{indices[next++]} * piece_bytes, piece_bytes));
    }
  }
}

}  // namespace quire::runtime
