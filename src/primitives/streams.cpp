// Reductions and scans of a list in host memory.
//
// Each is one operation, so no other call comes between its windows and it can be stopped. It adds
// up the same tree of tiles as for a device array, so the size of a window changes no float's bits.

#include <algorithm>
#include <bit>

#include "primitives/levels.hpp"
#include "support/host_memory.hpp"

namespace quire::primitives {

namespace {

/// One staging buffer. A larger window would only start the device later.
constexpr u64 ideal_window_bytes = 16 * mebibyte;

/// Makes the jobs for each window in turn. The lowest level takes the data, and each further one
/// the totals of the tiles below, of which only the tile that is being filled is on the device.
class Tree {
 public:
  using Jobs = std::vector<runtime::Call>;

  struct Level {
    /// Of all that it takes.
    u64 length;
    /// How many of the data's rows one of its own stands for.
    u64 span;
    Tiled reducer;
    Tiled scanner{};
    /// For each of its tiles, its total and that of all the data before it.
    View totals{};
    View before{};
  };

  Tree(const Capabilities& device, const Tiler& tiler, Lines lines, bool scans)
      : inner_(lines.inner) {
    u64 span = 1;
    do {
      const Holds holds = levels_.empty() ? Holds::values : Holds::totals;
      Level& level = levels_.emplace_back(
          lines.length, span, tiler.reducer(lines, holds, scans ? Holds::totals : Holds::values));
      if (scans) level.scanner = tiler.scanner(lines, holds);
      lines = level.reducer.totals(lines);
      span *= rows();
      const u64 count = std::min(lines.length, rows()) * inner_;
      level.totals = unallocated(device, count, tiler.op().total_bytes);
      level.before = unallocated(device, scans ? count : 0, tiler.op().total_bytes);
    } while (lines.length > 1);
    if (!scans) levels_.back().totals = unallocated(device, inner_, tiler.op().answer.bytes);
  }

  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] u64 rows() const { return levels_[0].reducer.rows(); }

  /// Takes in a window of `count` rows from `first`, and passes up each tile that it completes.
  void reduce(Jobs& jobs, View source, u64 first, u64 count) const {
    for (const Level& level : levels_) {
      const u64 tiles = divide_up(count, rows());
      const u64 place = first / rows() % rows();
      jobs.push_back(level.reducer.job({1, count, inner_},
                                       {source, rows_of(level.totals, place, tiles)}, first));
      if (place + tiles < rows() && first + count < level.length) return;
      first = first / rows() - place;
      count = place + tiles;
      source = rows_of(level.totals, 0, count);
    }
  }

  /// For the window that was last reduced.
  void scan(Jobs& jobs, const View& source, const View& result, u64 first, u64 count,
            Scan kind) const {
    const auto before = [&](const Level& level, u64 tiles) {
      return rows_of(level.before, first / level.span / rows() % rows(), tiles);
    };
    // From the top down, each level in which the window starts a new row, as far as it is known.
    for (std::size_t above = levels_.size() - 1; above > 0; --above) {
      const Level& level = levels_[above];
      const Level& below = levels_[above - 1];
      if (first % level.span != 0) continue;
      const u64 row = first / level.span;
      const u64 known = row % rows() + divide_up(count, level.span);
      jobs.push_back(level.scanner.job(
          {1, known, inner_},
          {rows_of(below.totals, 0, known), rows_of(below.before, 0, known), before(level, 1)},
          round_down(row, rows())));
    }
    jobs.push_back(levels_[0].scanner.job(
        {1, count, inner_}, {source, result, before(levels_[0], divide_up(count, rows()))}, first,
        kind));
  }

 private:
  [[nodiscard]] View rows_of(const View& array, u64 first, u64 count) const {
    return part_of(array, first * inner_, count * inner_, array.element.bytes);
  }

  u64 inner_;
  std::vector<Level> levels_;
};

/// `out` gets the results of a scan, or else those of a reduction. All memory is taken first, so a
/// call that is refused has written nothing.
runtime::Task<> stream(runtime::Runtime& runtime, const Tree& tree, Lines list,
                       const HostArray& values, const HostArray& out, std::optional<Scan> scan) {
  for (const Tree::Level& level : tree.levels()) {
    co_await allocate(runtime, level.totals);
    co_await allocate(runtime, level.before);
  }
  const Capabilities& device = runtime.context.capabilities;
  const u32 item_bytes = values.element.bytes;
  const u64 row_bytes = list.inner * item_bytes;
  const u64 arrays = scan ? 2 : 1;
  const u64 room_bytes = runtime.pool.free_bytes() / arrays;
  const u64 most_bytes = std::min({room_bytes / 2, device.page_bytes, ideal_window_bytes});
  // A power of two of tiles, so that a window's totals all go to one tile of the next level.
  const u64 room_for_a_row = std::bit_ceil(row_bytes);
  const u64 window_rows = std::clamp(std::bit_floor(most_bytes / room_for_a_row), tree.rows(),
                                     tree.rows() * tree.rows());
  // With two windows for an array, one is transferred while the device works on the other.
  const u64 sets =
      list.length > window_rows && room_bytes >= 2 * window_rows * room_for_a_row ? 2 : 1;
  std::vector<View> windows;
  while (windows.size() < sets * arrays) {
    windows.push_back(
        unallocated(device, std::min(window_rows, list.length) * list.inner, item_bytes));
    co_await allocate(runtime, windows.back());
  }

  std::size_t turn = 0;
  for (u64 first = 0; first < list.length; first += window_rows) {
    const u64 count = std::min(window_rows, list.length - first);
    const auto next_window = [&] {
      return part_of(windows[turn++ % windows.size()], 0, count * list.inner, item_bytes);
    };
    const View source = next_window();
    const HostArray given = quire::part_of(values, first * row_bytes, count * row_bytes);
    co_await runtime.transfers.upload(source.region(), given);
    Tree::Jobs jobs;
    tree.reduce(jobs, source, first, count);
    const View result = scan ? next_window() : View{};
    if (scan) tree.scan(jobs, source, result, first, count, *scan);
    co_await runtime::execute(runtime, jobs, {}, detail::Caller::goes_on);
    if (!scan) continue;
    const HostArray wanted = quire::part_of(out, first * row_bytes, count * row_bytes);
    co_await runtime.transfers.download(result.region(), wanted);
  }
  if (!scan) co_await runtime.transfers.download(tree.levels().back().totals.region(), out);
}

}  // namespace

Future<> stream_list(const Device& device, const Tiler& tiler, const Lines& list,
                     const HostArray& values, const HostArray& out, std::optional<Scan> scan) {
  const std::shared_ptr<detail::Engine>& engine = detail::Access::engine(device);
  return detail::Access::start(
      engine,
      [=, tree = Tree(engine->capabilities(), tiler, list, scan.has_value())](
          runtime::Runtime& runtime) { return stream(runtime, tree, list, values, out, scan); });
}

}  // namespace quire::primitives
