#include "primitives/moves.hpp"

#include "embedded/moves.hpp"
#include "primitives/levels.hpp"

namespace quire {

namespace primitives {

namespace {

Code mover(const Recipe& recipe, std::string_view entry) {
  return code_for(recipe.device(), {tile_text(word_threads, 1), embedded::moves}, entry);
}

/// Gives for each flag how many are set, up to and including it.
View add_compaction(Recipe& recipe, const View& words, const View& flags, const View& kept) {
  const u64 size = bytes_in(words) / 4;
  const View counts = recipe.scratch(size);
  add_scan(recipe, Tiler(recipe.device(), count_of_flags(), true, false), {1, size, 1}, flags,
           counts, Scan::inclusive);
  const Code code = mover(recipe, "compact");
  const u64 part = recipe.part_words(1, 5);
  for (u64 first = 0; first < size; first += part) {
    recipe.add(job_of(code, divide_up(size, word_threads), {first},
                      {part_of(words, 0, size), flags, counts,
                       part_of(kept, first, std::min(part, size - first))}));
  }
  return counts;
}

}  // namespace

void add_count_up(Recipe& recipe, const View& words) {
  recipe.add(
      job_of(mover(recipe, "count_up"), divide_up(bytes_in(words) / 4, word_threads), {}, {words}));
}

void add_gather(Recipe& recipe, const View& from, const View& order, const View& to) {
  const u64 bytes = bytes_in(from);
  const u64 size = divide_up(bytes, 4);
  const bool has_words = from.element.bytes % 4 == 0;
  if (const u64 most = has_words ? 4 * u32_max : u32_max; bytes > most)
    fail("{} bytes of {} are over the limit of {} for this primitive", bytes,
         plan::describe(from.element), most);

  // A kernel has only whole words, and cannot move them in place.
  View source = from;
  View moved = to;
  if (!has_words) {
    source = recipe.scratch(size);
    recipe.copy_first(from, part_of(source, 0, bytes, 1));
  }
  if (!has_words || from.storage == to.storage) {
    moved = recipe.scratch(size);
    recipe.copy_last(part_of(moved, 0, bytes, 1), to);
  }
  const Code code = mover(recipe, has_words ? "gather_words" : "gather_bytes");
  const u64 part = recipe.part_words(1, 5);
  for (u64 first = 0; first < size; first += part) {
    recipe.add(job_of(
        code, divide_up(size, word_threads), {first, from.element.bytes / (has_words ? 4 : 1)},
        {part_of(source, first, std::min(part, size - first)), order, part_of(moved, 0, size)}));
  }
}

namespace {

Future<AnyArray> start_compaction(const AnyArray& values, const AnyArray& flags) {
  if (const Element flag = flags.element();
      flag.bytes != 4 || (flag.scalar != Scalar::u32 && flag.scalar != Scalar::i32)) {
    fail("flags must be u32 or i32, not {}", plan::describe(flag));
  }
  const u64 size = values.size();
  if (flags.size() != size) fail("there are {} flags for {} values", flags.size(), size);
  Recipe recipe(values.device());
  const View set = part_of(recipe.view(flags), 0, size);
  const AnyArray result = recipe.result(size, values.element());
  const auto count = std::make_shared<std::array<u32, 1>>();
  if (size > 0) {
    View from = recipe.view(values);
    View to = recipe.view(result);
    // Elements that are not words follow their indices.
    const bool are_words = values.element().bytes == 4;
    if (!are_words) {
      from = recipe.scratch(size);
      to = recipe.scratch(size);
      add_count_up(recipe, from);
      recipe.clear(to);
    }
    const View counts = add_compaction(recipe, from, set, to);
    if (!are_words) add_gather(recipe, recipe.view(values), to, recipe.view(result));
    recipe.read_last(part_of(counts, size - 1, 1), HostArray::of(*count, count));
  }
  return recipe.run().transform([result, count] {
    // Shrinking cannot fail, and whatever the caller does next comes after it.
    std::ignore = result.resize_async((*count)[0]);
    return result;
  });
}

}  // namespace

}  // namespace primitives

Future<AnyArray> compact_async(const AnyArray& values, const AnyArray& flags) {
  return primitives::start_compaction(values, flags);
}

}  // namespace quire
