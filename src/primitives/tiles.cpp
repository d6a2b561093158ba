#include "primitives/tiles.hpp"

#include <algorithm>
#include <bit>

#include "embedded/tiles.hpp"

namespace quire::primitives {

namespace {

/// Lines side by side that make a row of threads read whole lines of the cache.
constexpr u64 wide_columns = 32;
/// Threads side by side that at least read whole sectors.
constexpr u64 fewest_neighbours = 8;
/// What a thread takes: where it holds only a running total, where it holds a tree of its own
/// column, and where its items are next to each other in memory or are scanned.
constexpr u64 strided_thread_bytes = 128;
constexpr u64 column_thread_bytes = 64;
constexpr u64 run_thread_bytes = 32;
/// A tree has a barrier for each doubling of its threads. More of them make for fewer totals, and
/// for a stream's larger windows.
constexpr u64 few_tree_threads = 128;
constexpr u64 more_tree_threads = 256;
/// WebGPU's least.
constexpr u64 workgroup_bytes = 16 * kibibyte;
/// A shader that picks among more is slow to compile.
constexpr u64 most_pages = 8;

/// The type of one of a kernel's arrays, and what turns a total into it or back.
std::string ends_text(Holds source, Holds result) {
  const bool lifts = source == Holds::values;
  const bool lowers = result == Holds::values;
  return fmt::format(
      "alias Source = {}; fn take(item: Source, position: u32) -> Total {{ return {}; }}"
      "alias Result = {}; fn give(total: Total) -> Result {{ return {}; }}",
      lifts ? "Item" : "Total", lifts ? "lift(item, position)" : "item",
      lowers ? "Answer" : "Total", lowers ? "lower(total)" : "total");
}

}  // namespace

runtime::Call Tiled::job(const Lines& lines, std::initializer_list<Data> arrays, u64 start,
                         Scan kind) const {
  const u64 blocks = divide_up(lines.inner, columns);
  const u64 tiles = totals(lines).length;
  // Only whether it is 0 matters to an operator that takes longer lines.
  return job_of(code, blocks * tiles * divide_up(lines.outer, stacks),
                {lines.outer, lines.length, lines.inner, blocks, tiles, std::min(start, u32_max),
                 kind == Scan::inclusive ? 1U : 0U},
                arrays);
}

Tiler::Tiler(const Device& device, Operator op, bool scans, bool streams)
    : device_(device), op_(std::move(op)), scans_(scans), streams_(streams) {
  const Capabilities& limits = detail::Access::engine(device)->capabilities();
  if (!limits.page_tables) {
    // The totals may take two bindings, a stretch one more than it fills, and a page may be half
    // the size that the device allows.
    const u64 pages = (std::max(limits.storage_buffers, 6U) - 2) / (scans ? 2 : 1) - 1;
    bound_bytes_ = std::min(pages, most_pages) * limits.page_bytes / 2;
  }
  if (const u64 room_bytes = streams ? device.limits().memory_limit / 8 : 0; room_bytes > 0)
    window_bytes_ = room_bytes;
}

Tiled Tiler::shape_for(const Lines& lines) const {
  const Capabilities& device = detail::Access::engine(device_)->capabilities();
  const bool is_strided = !scans_ && op_.commutes && lines.inner <= wide_columns;
  const bool is_wide_reduction = !scans_ && lines.inner >= wide_columns;
  // A CPU gains nothing from more loads in flight, and takes seconds to compile them.
  const u64 thread_bytes = device.resident_threads == cpu_resident_threads ? run_thread_bytes
                           : is_strided                                    ? strided_thread_bytes
                           : is_wide_reduction                             ? column_thread_bytes
                                                                           : run_thread_bytes;
  const u32 held_bytes = std::max(is_strided ? op_.item.bytes : op_.total_bytes, 4U);
  const u64 most_items = std::max<u64>(std::bit_floor(thread_bytes / held_bytes), 2);
  // Each thread has two nodes of the shared tree, and in a scan may stage its items and their
  // spacing.
  const u64 shared_bytes = op_.total_bytes * (scans_ ? most_items + 3 : 2);
  const u64 tree_threads = scans_ && !streams_ ? few_tree_threads : more_tree_threads;
  const u64 threads = std::min<u64>({most_threads(device), is_strided ? u32_max : tree_threads,
                                     std::bit_floor(workgroup_bytes / shared_bytes)});

  const u64 across = std::min(std::bit_ceil(lines.inner), threads);
  const u64 columns = std::min(across, wide_columns);
  u64 rows = threads / columns * most_items;
  if (!lines.is_list()) rows = std::min(rows, std::bit_ceil(lines.length));
  // A strided tile's size shows in a sum of floats, whose bits Vulkan promises.
  const u64 reach_bytes = !(is_strided && op_.rounds) ? std::min(bound_bytes_, window_bytes_)
                          : device.takes_spirv()      ? UINT64_MAX
                                                      : bound_bytes_;
  const u64 rows_in_reach = std::bit_floor(reach_bytes / lines.inner / op_.total_bytes);
  rows = std::min(rows, rows_in_reach);
  rows = std::max<u64>(rows, 2);

  // Threads that a short tile leaves over take more lines.
  const u64 items =
      std::min({std::max<u64>(rows * columns / fewest_neighbours, 4), rows, most_items});
  const u64 seats = rows / items;
  const u64 all_columns = std::min(across, threads / seats);
  const u64 stacks =
      lines.is_list() ? 1 : std::clamp<u64>(rows_in_reach / rows, 1, threads / seats / all_columns);
  return {.columns = static_cast<u32>(all_columns),
          .seats = static_cast<u32>(seats),
          .stacks = static_cast<u32>(stacks),
          .items = static_cast<u32>(items),
          .is_strided = is_strided};
}

Tiled Tiler::kernel(const Lines& lines, bool is_scanner, Holds source, Holds result) const {
  Tiled tiled = shape_for(lines);
  if (!is_scanner && lines.length > tiled.rows()) result = Holds::totals;
  // Of reducers, only that of a list's prefix sums gains more from staging than it costs.
  const bool is_prefix_sum = scans_ && op_.commutes;
  const bool is_staged = tiled.columns < fewest_neighbours && tiled.seats > 1 &&
                         (is_scanner || (is_prefix_sum && lines.is_list()));
  if (is_staged && !is_scanner) {
    // It has registers to spare, and gains from a shallower shared tree.
    tiled.seats /= 2;
    tiled.items *= 2;
  }
  if (op_.is_closed) source = result = Holds::values;
  const u64 known_inner = lines.inner <= std::min(tiled.columns, 4U) ? lines.inner : 0;
  tiled.code = code_for(
      device_,
      {op_.text, ends_text(source, result),
       fmt::format("const columns = {}u; const seats = {}u; const stacks = {}u;"
                   "const known_inner = {}u; const is_list = {}; const is_prefix_sum = {};"
                   "const is_staged = {};",
                   tiled.columns, tiled.seats, tiled.stacks, known_inner,
                   known_inner > 0 && lines.is_list(), is_prefix_sum, is_staged),
       tile_text(tiled.columns * tiled.seats * tiled.stacks, tiled.items), embedded::tiles},
      is_scanner         ? "scan"
      : tiled.is_strided ? "reduce_strided"
                         : "reduce");
  return tiled;
}

Tiled Tiler::reducer(const Lines& lines, Holds source, Holds result) const {
  return kernel(lines, false, source, result);
}

Tiled Tiler::scanner(const Lines& lines, Holds both) const {
  return kernel(lines, true, both, both);
}

}  // namespace quire::primitives
