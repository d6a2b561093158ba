// The primitives on device arrays. Each is a Sequence of ordinary jobs, so nothing comes between
// its steps, and it does not start unless all of its memory is there.

#include <algorithm>

#include "primitives/kernels.hpp"

namespace quire {

namespace {

using primitives::Operation;
using primitives::scan_by_levels;
using primitives::scan_in_one_pass;
using primitives::Tiled;
using Words = Array<u32>;
using Word = std::array<u32, 1>;

class Recipe {
 public:
  explicit Recipe(Device device) : device_(std::move(device)), limits_(device_.limits()) {}

  [[nodiscard]] const Capabilities& capabilities() const {
    return detail::Access::engine(device_)->capabilities();
  }

  /// A new array, which some step must overwrite.
  Words allocate(u64 count) {
    const Words array(device_);
    depend_on(detail::resize_for_overwrite(array, count));
    return array;
  }

  /// A job refuses a slice whose array could not be allocated after all.
  Words scratch(u64 count) { return allocate(count).slice(0, count); }

  Words zeros(u64 count) {
    const Words array(device_);
    depend_on(array.resize_async(count));
    return array.slice(0, count);
  }

  void add(const Tiled& kernel, const std::string& entry, Scalar scalar, Operation operation,
           std::vector<Binding> bindings, RunOptions options) {
    sequence_.add(primitives::kernel_for(device_, kernel, entry, scalar, operation),
                  std::move(bindings), std::move(options));
  }

  /// Gives each tile's total.
  Words reduce(const Tiled& kernel, const Words& source, Scalar scalar, Operation operation) {
    const Words totals = scratch(kernel.tiles(source.size()));
    add(kernel, "reduce", scalar, operation, {source, totals}, {.groups = totals.size()});
    return totals;
  }

  /// Runs, and gives the total of one tile. The kernel writes it to the host, which spares a copy.
  Future<u32> run_and_reduce(const Tiled& kernel, const Words& tile, Scalar scalar,
                             Operation operation) {
    const auto word = std::make_shared<Word>();
    add(kernel, "reduce", scalar, operation,
        {tile, {Binding::Kind::out, HostArray::of(*word, word)}}, {.groups = 1});
    return run().transform([word] { return (*word)[0]; });
  }

  void scan(const Words& source, const Words& result, Scalar scalar, Operation operation,
            Scan kind) {
    const Binding inclusive = uniform(kind == Scan::inclusive ? 1U : 0U);
    const u64 count = scan_by_levels.tiles(source.size());
    // In one pass, any tile may read all of the source, and timing decides the order of additions.
    if (count > 1 && scalar != Scalar::f32 && capabilities().page_tables &&
        capabilities().features.subgroups) {
      return scan_once(source, result, operation, inclusive);
    }
    // A single tile reads zero from an empty array.
    const Words before = scratch(count > 1 ? count : 0);
    if (count > 1) {
      scan(reduce(scan_by_levels, source, scalar, operation), before, scalar, Operation::sum,
           Scan::exclusive);
    }
    add(scan_by_levels, "scan", scalar, operation, {source, result, before, inclusive},
        {.groups = count});
  }

  /// Calls `step(first, count)` for parts of `size` words, each of which can be bound `arrays`
  /// times over beside `taken` other storage buffers.
  void in_parts(u64 size, u64 arrays, u64 taken, auto&& step) const {
    if (capabilities().page_tables) return step(0U, size);
    constexpr u64 most_pages = 64;
    const u64 free =
        limits_.max_storage_buffers - std::min<u64>(taken, limits_.max_storage_buffers);
    const u64 part =
        std::clamp<u64>(free / arrays, 1, most_pages) * std::bit_floor(limits_.page_bytes / 4);
    for (u64 first = 0; first < size; first += part)
      step(narrow<u32>(first), std::min(part, size - first));
  }

  Future<> run() { return detail::Access::after(earlier_, sequence_.run_async()); }

  /// Runs, and reads the last word of `words`.
  Future<u32> run_and_read(const Words& words) {
    earlier_.push_back(sequence_.run_async());
    const auto word = std::make_shared<Word>();
    return detail::Access::after(
               earlier_, words.AnyArray::read_async(words.size() - 1, HostArray::of(*word, word)))
        .transform([word] { return (*word)[0]; });
  }

 private:
  void depend_on(Future<> allocation) {
    earlier_.push_back(std::move(allocation));
    if (earlier_.back().ready()) earlier_.back().get();
  }

  void scan_once(const Words& source, const Words& result, Operation operation,
                 const Binding& inclusive) {
    const u64 rest = source.size() % 4;
    const u64 most = source.size() - rest;
    const auto quads = [&](const Words& words) {
      return words.slice(0, most).view<std::array<u32, 4>>();
    };
    const u64 tiles = scan_in_one_pass.tiles(most);
    const Words total = scratch(1);
    add(scan_in_one_pass, "scan_once", Scalar::u32, operation,
        {quads(source), quads(result), total, inclusive, zeros(2 * tiles), quads(source)},
        {.groups = tiles});
    if (rest == 0) return;
    add(scan_by_levels, "scan", Scalar::u32, operation,
        {source.slice(most, rest), result.slice(most, rest), total, inclusive}, {.groups = 1});
  }

  Device device_;
  Limits limits_;
  Sequence sequence_;
  std::vector<Future<>> earlier_;
};

/// A call that has nothing to do, but takes its turn.
Future<> nothing(const AnyArray& array) { return array.read_async(0, {}); }

Future<> radix_sort(const AnyArray& keys, const AnyArray* values) {
  const Scalar scalar = primitives::scalar_of(keys.element(), "sort");
  const u64 size = keys.size();
  if (size == 0) return nothing(keys);
  Recipe recipe(keys.device());
  const Tiled kernel = primitives::sort_for(recipe.capabilities());
  std::vector<Words> from{Words(keys)};
  std::vector<Words> to{recipe.scratch(size)};
  if (values != nullptr) {
    from.emplace_back(*values);
    to.push_back(recipe.scratch(size));
  }
  const RunOptions each_tile{.groups = kernel.tiles(size)};
  const Words counts = recipe.scratch(256 * kernel.tiles(size));
  const Words starts = recipe.scratch(counts.size());
  for (u32 shift = 0; shift < 32; shift += 8, std::swap(from, to)) {
    recipe.add(kernel, "count", scalar, Operation::sum,
               {uniform(std::array{shift, 0U}), from[0], counts}, each_tile);
    recipe.scan(counts, starts, Scalar::u32, Operation::sum, Scan::exclusive);
    // A slice that starts inside a page takes one more.
    recipe.in_parts(size, from.size(), 2 * from.size() + starts.page_count(),
                    [&](u32 first, u64 count) {
                      std::vector<Binding> bindings{uniform(std::array{shift, first})};
                      bindings.insert(bindings.end(), from.begin(), from.end());
                      bindings.emplace_back(starts);
                      for (const Words& array : to)
                        bindings.emplace_back(array.slice(first, count));
                      recipe.add(kernel, values != nullptr ? "scatter_pairs" : "scatter_keys",
                                 scalar, Operation::sum, bindings, each_tile);
                    });
  }
  return recipe.run();
}

}  // namespace

Future<std::uint32_t> reduce_async(const AnyArray& values, Reduction reduction) {
  const Scalar scalar = primitives::scalar_of(values.element(), "a reduction");
  primitives::check_reducible(values.size(), reduction);
  if (values.size() == 0) return nothing(values).transform([] { return 0U; });
  Recipe recipe(values.device());
  const Tiled kernel = primitives::reduction_for(recipe.capabilities());
  const auto operation = static_cast<Operation>(reduction);
  Words level(values);
  while (kernel.tiles(level.size()) > 1) level = recipe.reduce(kernel, level, scalar, operation);
  return recipe.run_and_reduce(kernel, level, scalar, operation);
}

Future<AnyArray> scan_async(const AnyArray& values, Scan scan) {
  const Scalar scalar = primitives::scalar_of(values.element(), "a scan");
  Recipe recipe(values.device());
  const Words sums = recipe.allocate(values.size());
  if (values.size() > 0)
    recipe.scan(Words(values), sums.slice(0, values.size()), scalar, Operation::sum, scan);
  const Future<> done = values.size() > 0 ? recipe.run() : nothing(values);
  return done.transform([result = sums.AnyArray::view(values.element())] { return result; });
}

Future<AnyArray> compact_async(const AnyArray& values, const AnyArray& flags) {
  primitives::scalar_of(values.element(), "compact");
  if (primitives::scalar_of(flags.element(), "compact") == Scalar::f32)
    fail("flags must be u32 or i32, not f32");
  const u64 size = values.size();
  if (flags.size() != size) fail("there are {} flags for {} values", flags.size(), size);
  Recipe recipe(values.device());
  const Words kept = recipe.allocate(size);
  const AnyArray result = kept.AnyArray::view(values.element());
  if (size == 0) return nothing(values).transform([result] { return AnyArray(result); });

  const Words counts = recipe.scratch(size);
  recipe.scan(Words(flags), counts, Scalar::u32, Operation::count_flags, Scan::inclusive);
  recipe.in_parts(size, 1, 5, [&](u32 first, u64 count) {
    recipe.add(primitives::compaction, "compact", Scalar::u32, Operation::sum,
               {Words(values), Words(flags), counts, kept.slice(first, count), uniform(first)},
               {.over = size});
  });
  return recipe.run_and_read(counts).transform([result](u32 count) {
    // Shrinking cannot fail, and whatever the caller does next comes after it.
    std::ignore = result.resize_async(count);
    return result;
  });
}

Future<> sort_async(const AnyArray& keys) { return radix_sort(keys, nullptr); }

Future<> sort_by_key_async(const AnyArray& keys, const AnyArray& values) {
  if (values.element().bytes != 4)
    fail("sort_by_key moves values of 4 bytes, not {}", plan::describe(values.element()));
  if (values.size() != keys.size())
    fail("there are {} values for {} keys", values.size(), keys.size());
  const runtime::View a = detail::Access::view(keys);
  const runtime::View b = detail::Access::view(values);
  if (a.storage == b.storage && std::max(a.window.offset, b.window.offset) <
                                    std::min(a.window.offset, b.window.offset) + 4 * keys.size()) {
    fail("the keys and the values share memory");
  }
  return radix_sort(keys, &values);
}

}  // namespace quire
