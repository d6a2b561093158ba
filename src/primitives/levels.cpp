#include "primitives/levels.hpp"

#include "embedded/look_back.hpp"
#include "embedded/with_subgroups.hpp"
#include "support/host_memory.hpp"

namespace quire::primitives {

namespace {

/// Large tiles make for fewer notes.
constexpr u32 look_back_threads = 256;
constexpr u32 look_back_items = 32;

/// The totals of host data may be too many for the device as well.
Data room_for_totals(Recipe& recipe, const Data& source, u64 count, u32 bytes) {
  if (source.is_on_device() || count == 0) return recipe.scratch(count, bytes);
  return zeroed_memory(count * bytes);
}

/// Any tile may read all of the source, and timing decides the grouping of its sums.
bool can_look_back(const Capabilities& device, const Operator& op, const Lines& lines) {
  return device.takes_spirv() && device.page_tables && device.features.subgroups && op.adds_words &&
         lines.count() == 1 && most_threads(device) >= look_back_threads;
}

/// `scanner` takes the words after the last whole quad.
void add_look_back(Recipe& recipe, const Operator& op, const Tiled& scanner, const View& source,
                   const View& result, Scan kind) {
  const u64 rest = bytes_in(source) / 4 % 4;
  const u64 most = bytes_in(source) / 4 - rest;
  const u64 tiles = divide_up(most, u64{look_back_threads} * look_back_items);
  const View quads = part_of(source, 0, most / 4, 16);
  const View total = recipe.scratch(1);
  const View notes = recipe.signals(2 * tiles);
  const Code code =
      code_for(recipe.device(),
               {"enable subgroups;", op.text, tile_text(look_back_threads, look_back_items),
                embedded::with_subgroups, embedded::look_back},
               "scan_once");
  recipe.add(job_of(code, tiles, {kind == Scan::inclusive ? 1U : 0U},
                    {quads, part_of(result, 0, most / 4, 16), total, notes, quads}));
  if (rest == 0) return;
  recipe.add(scanner.job(
      {1, rest, 1}, {part_of(source, most, rest), part_of(result, most, rest), total}, most, kind));
}

}  // namespace

void add_reduction(Recipe& recipe, const Tiler& tiler, Lines lines, Data source,
                   const Data& result) {
  for (Holds holds = Holds::values;; holds = Holds::totals) {
    const Tiled reducer = tiler.reducer(lines, holds, Holds::values);
    const Lines above = reducer.totals(lines);
    if (above.length == 1) return recipe.add(reducer.job(lines, {source, result}));
    const Data totals = room_for_totals(recipe, source, above.items(), tiler.op().total_bytes);
    recipe.add(reducer.job(lines, {source, totals}));
    source = totals;
    lines = above;
  }
}

void add_scan(Recipe& recipe, const Tiler& tiler, const Lines& lines, const Data& source,
              const Data& result, Scan kind, Holds holds) {
  const Operator& op = tiler.op();
  const Tiled scanner = tiler.scanner(lines, holds);
  const Lines above = scanner.totals(lines);
  const bool has_tiles = above.length > 1;
  if (can_look_back(recipe.capabilities(), op, lines) && has_tiles && holds == Holds::values &&
      source.is_on_device()) {
    return add_look_back(recipe, op, scanner, source.view, result.view, kind);
  }
  // Nothing comes before a line's first tile.
  const Data before =
      room_for_totals(recipe, source, has_tiles ? above.items() : 0, op.total_bytes);
  if (has_tiles) {
    const Data totals = room_for_totals(recipe, source, above.items(), op.total_bytes);
    recipe.add(tiler.reducer(lines, holds, Holds::totals).job(lines, {source, totals}));
    add_scan(recipe, tiler, above, totals, before, Scan::exclusive, Holds::totals);
  }
  recipe.add(scanner.job(lines, {source, result, before}, 0, kind));
}

}  // namespace quire::primitives
