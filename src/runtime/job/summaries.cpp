#include "runtime/job/summaries.hpp"

#include <bit>

#include "plan/aliases.hpp"
#include "runtime/job/conversions.hpp"

namespace quire::runtime {

namespace {

using Block = plan::Summary::Block;

/// A window can be no finer than a block.
constexpr u64 most_blocks = 1 << 14;
constexpr u64 most_piece_bytes = 16 * mebibyte;

/// As in summary.wgsl.
struct Piece {
  u32 stride;
  u32 count;
  u32 skipped;
  u32 first_block;
  u32 blocks;
  u32 block_elements;
  std::array<u32, 2> padding{};
};

bool may_change(const plan::Job::Bound& bound, std::span<const plan::Job* const> earlier) {
  const auto overlaps = [&](const plan::Job::Bound& other) { return share_memory(other, bound); };
  return std::ranges::any_of(earlier, [&](const plan::Job* job) {
    return std::ranges::any_of(job->idle_outputs, overlaps) ||
           std::ranges::any_of(
               job->bound, [&](const auto& other) { return other.changes() && overlaps(other); });
  });
}

/// A piece at a time goes through a buffer of its own, so the operand may lie anywhere and anyhow.
Task<plan::Summary> summarize_column(Runtime& runtime, const Argument& operand,
                                     analysis::Column column, u64 count) {
  const u64 stride = std::max<u64>(column.stride, 4);
  const u64 room = std::bit_floor(std::min(runtime.pool.free_bytes() / 2, most_piece_bytes));
  if (count == 0 || room < binding_alignment) co_return {};
  const u64 block_elements = divide_up(count, std::min(most_blocks, room / sizeof(Block)));
  const auto blocks =
      std::make_shared<std::vector<Block>>(narrow<std::size_t>(divide_up(count, block_elements)));
  const HostArray result = HostArray::of(*blocks, blocks);
  const Page totals = co_await runtime.pool.acquire(result.bytes);
  const Page piece = co_await runtime.pool.acquire(std::min(room, count * stride));
  const Slice all_totals{totals.get(), 0, result.bytes};
  co_await runtime.transfers.clear(Region(all_totals));

  const u64 step = (room - 4) / stride + 1;
  for (u64 first = 0; first < count; first += step) {
    const u64 elements = std::min(step, count - first);
    const u64 offset = column.offset + first * stride;
    const Slice words{piece.get(), 0, (elements - 1) * stride + 4};
    if (operand.view.storage) {
      const Region from =
          operand.view.storage->region(operand.view.window.offset + offset, words.bytes);
      co_await runtime.transfers.copy(from, Region(words));
    } else if (operand.repacking) {
      co_await upload_converted(runtime, Region(words), *operand.repacking, offset);
    } else {
      co_await runtime.transfers.upload(Region(words), part_of(operand.host, offset, words.bytes));
    }
    const u64 skipped = first % block_elements;
    const Piece job{static_cast<u32>(stride / 4),
                    static_cast<u32>(elements),
                    static_cast<u32>(skipped),
                    static_cast<u32>(first / block_elements),
                    static_cast<u32>(divide_up(skipped + elements, block_elements)),
                    static_cast<u32>(block_elements)};
    const auto group = co_await runtime.summarizer.bind(sizeof job, words, all_totals);
    runtime.summarizer.dispatch(group, job,
                                std::min(job.blocks, runtime.context.capabilities.workgroups));
  }
  co_await runtime.transfers.download(Region(all_totals), result);
  co_await runtime.staging.all_landed();
  for (Block& block : *blocks) block = {~block[0], block[1], ~block[2], block[3]};
  co_return plan::Summary{static_cast<u32>(block_elements), std::move(*blocks)};
}

}  // namespace

Task<std::vector<plan::Summary>> summarize(Runtime& runtime, const Call& call,
                                           const plan::SummariesWanted& wanted,
                                           std::span<const plan::Job* const> earlier) {
  const std::vector<analysis::Column>& columns = call.kernel->program().facts().ranges.columns;
  std::vector<plan::Summary> summaries(columns.size());
  for (const u32 c : wanted.columns) {
    const plan::Job::Bound& bound = wanted.job.bound[columns[c].resource];
    if (bound.triples || may_change(bound, earlier)) continue;
    summaries[c] = co_await summarize_column(runtime, call.arguments[bound.given], columns[c],
                                             columns[c].stride == 0 ? 1 : bound.length);
  }
  co_return summaries;
}

}  // namespace quire::runtime
