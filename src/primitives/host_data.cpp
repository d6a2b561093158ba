// Reductions and scans of host data, which passes through the device once, a window at a time.
//
// Each is one operation, so no other call comes between its windows and it can be stopped. It adds
// up the same tree of tiles as for a device array, so the size of a window changes no float's bits.

#include <algorithm>
#include <bit>

#include "primitives/kernels.hpp"
#include "support/host_memory.hpp"

namespace quire {

namespace {

using detail::Access;
using primitives::Operation;
using primitives::Tiled;
using runtime::Runtime;
using runtime::Task;
using runtime::View;

constexpr u64 word_bytes = 4;

/// One staging buffer. A larger window would only start the device later.
constexpr u64 ideal_window_bytes = 16 * mebibyte;

/// A kernel as an operation may hold it: without a handle on the device.
using Code = std::shared_ptr<runtime::Pipelines>;

Code code_for(const Device& device, const Tiled& tiled, const std::string& entry, Scalar scalar,
              Operation operation) {
  return Access::state(primitives::kernel_for(device, tiled, entry, scalar, operation)).object;
}

/// Its words start undefined.
Task<View> allocate_words(Runtime& runtime, u64 count) {
  const auto storage = std::make_shared<runtime::Storage>(word_bytes, runtime.context.capabilities);
  co_await storage->reserve(runtime, count * word_bytes, runtime::Storage::Growth::exact);
  storage->set_bytes(count * word_bytes);
  co_return View{storage, {}, element_of<u32>};
}

View words_of(View whole, u64 first, u64 count) {
  whole.window = {first * word_bytes, count * word_bytes};
  return whole;
}

/// A job of scan.wgsl, with a workgroup for each of `tiles`. Only a scan has a `kind`.
runtime::Call tile_job(const Code& code, u64 tiles, std::initializer_list<View> arrays,
                       std::optional<Scan> kind = {}) {
  runtime::Call call{.kernel = code};
  call.request.groups.size = {static_cast<i64>(tiles), 1, 1};
  for (const View& array : arrays) {
    call.request.operands.push_back({.kind = Binding::Kind::array});
    call.arguments.push_back({.view = array});
  }
  if (kind) {
    call.request.operands.push_back({.kind = Binding::Kind::uniform});
    call.arguments.push_back({.host = HostArray::copy_of(kind == Scan::inclusive ? 1U : 0U)});
  }
  return call;
}

/// Makes the jobs for each window in turn. The lowest level has the totals of the data's tiles,
/// each further one the totals of the tiles of the level below, and the top one the total of all.
/// Only the tile of each level that is being filled is on the device.
class Tree {
 public:
  using Jobs = std::vector<runtime::Call>;

  /// A reduction has no `scanner`.
  Tree(const Tiled& tiled, Code reducer, Code scanner = {})
      : tiled_(tiled), reducer_(std::move(reducer)), scanner_(std::move(scanner)) {}

  [[nodiscard]] u64 tile_words() const { return tiled_.tile_words(); }
  /// Once the last window has been reduced.
  [[nodiscard]] const View& total() const { return levels_.back().totals; }

  /// For data of `count` words.
  Task<> allocate(Runtime& runtime, u64 count) {
    u64 data_tiles_per_total = 1;
    do {
      count = tiled_.tiles(count);
      Level& level = levels_.emplace_back(Level{count, data_tiles_per_total});
      data_tiles_per_total *= tile_words();
      level.totals = co_await allocate_words(runtime, std::min(count, tile_words()));
      if (!scanner_) continue;
      level.before = co_await allocate_words(runtime, std::min(count, tile_words()));
      // Levels are scanned before they are full, and nothing comes before the top one.
      co_await runtime.transfers.clear(level.totals.region());
      co_await runtime.transfers.clear(level.before.region());
    } while (count > 1);
  }

  /// Takes in a window that starts at word `first`, and passes up each tile that it completes.
  void reduce(Jobs& jobs, View source, u64 first) const {
    for (const Level& level : levels_) {
      first /= tile_words();
      const u64 tiles = tiled_.tiles(source.bytes() / word_bytes);
      const u64 place = first % tile_words();
      jobs.push_back(tile_job(reducer_, tiles, {source, words_of(level.totals, place, tiles)}));
      if (place + tiles < tile_words() && first + tiles < level.count) return;
      source = words_of(level.totals, 0, place + tiles);
    }
  }

  /// For the window that was last reduced.
  void scan(Jobs& jobs, const View& source, const View& result, u64 first, Scan kind) const {
    const u64 first_tile = first / tile_words();
    const auto before = [&](const Level& level, u64 tiles) {
      return words_of(level.before, first_tile / level.data_tiles_per_total % tile_words(), tiles);
    };
    // From the top down, each level in which the window starts a new total.
    for (std::size_t above = levels_.size() - 1; above > 0; --above) {
      const Level& level = levels_[above - 1];
      if (first_tile % level.data_tiles_per_total != 0) continue;
      jobs.push_back(tile_job(scanner_, 1, {level.totals, level.before, before(levels_[above], 1)},
                              Scan::exclusive));
    }
    const u64 tiles = tiled_.tiles(source.bytes() / word_bytes);
    jobs.push_back(tile_job(scanner_, tiles, {source, result, before(levels_[0], tiles)}, kind));
  }

 private:
  struct Level {
    /// Of the whole level.
    u64 count;
    u64 data_tiles_per_total;
    View totals{};
    /// For each total, the sum of all the data before it.
    View before{};
  };

  Tiled tiled_;
  Code reducer_;
  Code scanner_;
  std::vector<Level> levels_;
};

/// Device memory for the windows of some arrays. Where there is room each array has two, so that
/// one is transferred while the device works on the other.
class Windows {
 public:
  Task<> allocate(Runtime& runtime, u64 arrays, u64 count, u64 tile_words) {
    const u64 room_bytes = runtime.pool.free_bytes() / arrays;
    const u64 most_bytes =
        std::min({room_bytes / 2, runtime.context.capabilities.page_bytes, ideal_window_bytes});
    // A power of two of tiles, so that a window's totals all go to one tile of the lowest level.
    words_ =
        std::clamp(std::bit_floor(most_bytes / word_bytes), tile_words, tile_words * tile_words);
    arrays_ = arrays;
    count_ = count;
    const u64 sets = count > words_ && room_bytes >= 2 * words_ * word_bytes ? 2 : 1;
    while (views_.size() < sets * arrays)
      views_.push_back(co_await allocate_words(runtime, std::min(words_, count)));
  }

  [[nodiscard]] u64 words() const { return words_; }

  /// The window of an array that starts at word `first`.
  [[nodiscard]] View at(u64 first, u64 array) const {
    const auto turn = static_cast<std::size_t>((first / words_ * arrays_ + array) % views_.size());
    return words_of(views_[turn], 0, std::min(words_, count_ - first));
  }

 private:
  u64 words_ = 0;
  u64 arrays_ = 0;
  u64 count_ = 0;
  std::vector<View> views_;
};

/// `out` gets the sums of a scan, or else the one word of a reduction. All memory is taken first,
/// so a call that is refused has written nothing.
Task<> stream(Runtime& runtime, Tree tree, HostArray values, HostArray out,
              std::optional<Scan> scan) {
  const u64 count = values.bytes / word_bytes;
  if (count == 0) co_return;
  co_await tree.allocate(runtime, count);
  Windows windows;
  co_await windows.allocate(runtime, scan ? 2 : 1, count, tree.tile_words());

  for (u64 first = 0; first < count; first += windows.words()) {
    const View source = windows.at(first, 0);
    const HostArray given = part_of(values, first * word_bytes, source.bytes());
    co_await runtime.transfers.upload(source.region(), given);
    Tree::Jobs jobs;
    tree.reduce(jobs, source, first);
    if (scan) tree.scan(jobs, source, windows.at(first, 1), first, *scan);
    co_await runtime::execute(runtime, jobs, {}, detail::Caller::goes_on);
    if (!scan) continue;
    const HostArray sums = part_of(out, first * word_bytes, source.bytes());
    co_await runtime.transfers.download(windows.at(first, 1).region(), sums);
  }
  if (!scan) co_await runtime.transfers.download(tree.total().region(), out);
}

Future<> start_stream(const Device& device, const Tree& tree, const HostArray& values,
                      const HostArray& out, std::optional<Scan> scan = {}) {
  return Access::stoppable(Access::start(Access::engine(device), [=](Runtime& runtime) {
    return stream(runtime, tree, values, out, scan);
  }));
}

Scalar scalar_in(const HostArray& values, std::string_view primitive) {
  const Scalar scalar = primitives::scalar_of(values.element, primitive);
  if (values.bytes % word_bytes != 0)
    fail("{} bytes are not a whole number of {}", values.bytes, name_of(scalar));
  return scalar;
}

void check_output(const HostArray& values, const HostArray& out) {
  if (out.element != values.element) {
    fail("the output holds {}, but the values are {}", plan::describe(out.element),
         plan::describe(values.element));
  }
  if (out.bytes != values.bytes) {
    fail("the output has {} elements for {} values", out.bytes / word_bytes,
         values.bytes / word_bytes);
  }
  // Sums could land on values that are still to be read.
  if (overlap(values, out) && values.address != out.address)
    fail("the output overlaps the values; it must be the same memory, or apart from them");
}

}  // namespace

Future<std::uint32_t> reduce_async(const Device& device, const HostArray& values,
                                   Reduction reduction) {
  const Scalar scalar = scalar_in(values, "a reduction");
  primitives::check_reducible(values.bytes / word_bytes, reduction);
  const Tiled tiled = primitives::reduction_for(Access::engine(device)->capabilities());
  const Tree tree(tiled,
                  code_for(device, tiled, "reduce", scalar, static_cast<Operation>(reduction)));
  const auto word = std::make_shared<std::array<u32, 1>>();
  return start_stream(device, tree, values, HostArray::of(*word, word)).transform([word] {
    return (*word)[0];
  });
}

Future<> scan_async(const Device& device, const HostArray& values, const HostArray& out,
                    Scan scan) {
  const Scalar scalar = scalar_in(values, "a scan");
  check_output(values, out);
  const Tiled& tiled = primitives::scan_by_levels;
  const Tree tree(tiled, code_for(device, tiled, "reduce", scalar, Operation::sum),
                  code_for(device, tiled, "scan", scalar, Operation::sum));
  return start_stream(device, tree, values, out, scan);
}

}  // namespace quire
