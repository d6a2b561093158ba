// A radix sort of words, which may each carry another. Any other keys or values are sorted by
// finding their order with it, and then gathered.

#include <algorithm>

#include "embedded/key_words.hpp"
#include "embedded/sort.hpp"
#include "embedded/sort_by_ballots.hpp"
#include "embedded/sort_by_nibbles.hpp"
#include "embedded/with_subgroups.hpp"
#include "embedded/without_subgroups.hpp"
#include "primitives/levels.hpp"
#include "primitives/moves.hpp"

namespace quire {

namespace primitives {

namespace {

/// Has the memory to sort `size` words, again and again.
class RadixSort {
 public:
  RadixSort(Recipe& recipe, u64 size, Scalar scalar, bool carries)
      : recipe_(recipe), size_(size), arrays_(carries ? 2 : 1) {
    const Capabilities& device = recipe.capabilities();
    const bool subgroups = device.features.subgroups;
    const bool by_ballots = device.takes_spirv() && subgroups && most_threads(device) >= 256;
    // Large tiles are written in longer runs.
    const u32 threads = std::min(most_threads(device), by_ballots ? 512U : 256U);
    const u32 items = by_ballots || device.workgroup_bytes >= 32 * kibibyte ? 16 : 8;
    const auto code = [&](std::string_view entry) {
      return code_for(
          recipe.device(),
          {subgroups ? "enable subgroups;" : "", order_text(scalar, false),
           tile_text(threads, items),
           subgroups ? embedded::with_subgroups : embedded::without_subgroups, embedded::sort,
           by_ballots ? embedded::sort_by_ballots : embedded::sort_by_nibbles},
          entry);
    };
    count_ = code("count");
    scatter_ = code(carries ? "scatter_pairs" : "scatter_keys");
    tiles_ = divide_up(size, u64{threads} * items);
    for (std::size_t i = 0; i < arrays_; ++i) spare_[i] = recipe.scratch(size);
    counts_ = recipe.scratch(256 * tiles_);
    starts_ = recipe.scratch(256 * tiles_);
  }

  /// It is free between sorts.
  [[nodiscard]] const View& spare() const { return spare_[0]; }

  /// By the bits from `shift` up, which are an even number of digits.
  void add(const View& keys, const View& carried, u32 shift = 0) const {
    const Tiler sums(recipe_.device(), built_in(Reduction::sum, Scalar::u32), true, false);
    // A slice that starts inside a page takes one more.
    const u64 part = recipe_.part_words(
        arrays_, 2 * arrays_ + divide_up(bytes_in(starts_), recipe_.capabilities().page_bytes));
    std::array from{part_of(keys, 0, size_), part_of(carried, 0, size_)};
    std::array to = spare_;
    for (; shift < 32; shift += 8, std::swap(from, to)) {
      recipe_.add(job_of(count_, tiles_, {shift}, {from[0], counts_}));
      add_scan(recipe_, sums, {1, 256 * tiles_, 1}, counts_, starts_, Scan::exclusive);
      for (u64 first = 0; first < size_; first += part) {
        const auto place = [&](const View& whole) {
          return part_of(whole, first, std::min(part, size_ - first));
        };
        recipe_.add(arrays_ == 1
                        ? job_of(scatter_, tiles_, {shift, first}, {from[0], starts_, place(to[0])})
                        : job_of(scatter_, tiles_, {shift, first},
                                 {from[0], from[1], starts_, place(to[0]), place(to[1])}));
      }
    }
  }

 private:
  Recipe& recipe_;
  u64 size_;
  std::size_t arrays_;
  u64 tiles_ = 0;
  Code count_;
  Code scatter_;
  std::array<View, 2> spare_;
  View counts_;
  View starts_;
};

Scalar key_type(const AnyArray& keys) {
  const Scalar scalar = number_in(keys.device(), keys.element(), "a sort");
  if (keys.element().bytes != bytes_of(scalar))
    fail("a sort's keys are single numbers, not {}", plan::describe(keys.element()));
  return scalar;
}

/// Fills `order` with the indices of the keys as they would be sorted: a word at a time, the least
/// significant first.
void add_order(Recipe& recipe, const View& keys, Scalar scalar, const View& order) {
  const u64 size = bytes_in(order) / 4;
  const u32 bytes = bytes_of(scalar);
  const RadixSort radix(recipe, size, Scalar::u32, true);
  const View words = recipe.scratch(size);
  const Code code = code_for(
      recipe.device(), {order_text(scalar, false), tile_text(word_threads, 1), embedded::key_words},
      "key_words");
  add_count_up(recipe, order);
  for (u32 word = 0; 4 * word < bytes; ++word) {
    recipe.add(job_of(code, divide_up(size, word_threads), {word},
                      {part_of(keys, 0, size, bytes), word == 0 ? words : radix.spare()}));
    if (word > 0) add_gather(recipe, radix.spare(), order, words);
    radix.add(words, order, bytes == 2 ? 16 : 0);
  }
}

Future<> sort_in_place(const AnyArray& keys, const AnyArray* values) {
  const Scalar scalar = key_type(keys);
  const u64 size = keys.size();
  Recipe recipe(keys.device());
  const View first = recipe.view(keys);
  const View second = values != nullptr ? recipe.view(*values) : View{.element = {4}};
  if (first.storage == second.storage && std::max(first.window.offset, second.window.offset) <
                                             std::min(first.window.offset + bytes_in(first),
                                                      second.window.offset + bytes_in(second))) {
    fail("the keys and the values share memory");
  }
  if (size == 0) return recipe.run();
  if (first.element.bytes == 4 && second.element.bytes == 4) {
    RadixSort(recipe, size, scalar, values != nullptr).add(first, second);
  } else {
    const View order = recipe.scratch(size);
    add_order(recipe, first, scalar, order);
    add_gather(recipe, first, order, first);
    if (values != nullptr) add_gather(recipe, second, order, second);
  }
  return recipe.run();
}

}  // namespace

}  // namespace primitives

Future<> sort_async(const AnyArray& keys) { return primitives::sort_in_place(keys, nullptr); }

Future<> sort_by_key_async(const AnyArray& keys, const AnyArray& values) {
  if (values.size() != keys.size())
    fail("there are {} values for {} keys", values.size(), keys.size());
  return primitives::sort_in_place(keys, &values);
}

Future<Array<std::uint32_t>> argsort_async(const AnyArray& keys) {
  const Scalar scalar = primitives::key_type(keys);
  primitives::Recipe recipe(keys.device());
  const Array<u32> order(recipe.result(keys.size(), element_of<u32>));
  if (keys.size() > 0) primitives::add_order(recipe, recipe.view(keys), scalar, recipe.view(order));
  return recipe.run().transform([order] { return order; });
}

}  // namespace quire
