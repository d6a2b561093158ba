// Python has vectors of three both packed and padded, and a primitive may need the other.

#include "primitives/recipe.hpp"
#include "runtime/transfer/triples.hpp"

namespace quire {

Future<AnyArray> detail::with_triples(const AnyArray& numbers, bool padded) {
  const Element element = numbers.element();
  const AnyArray result(numbers.device(), element);
  const u64 count = padded ? numbers.size() / 3 * 4 : numbers.size() / 4 * 3;
  const Future<> allocation = resize_for_overwrite(result, count);
  auto copy = [from = Access::view(numbers.slice(0, numbers.size())),
               to = Access::view(result)](runtime::Runtime& runtime) {
    return runtime::copy_triples(runtime, from.region(), to.region(), from.element.bytes);
  };
  if (count == 0) return allocation.transform([result] { return result; });
  return Access::after({allocation}, Access::start(Access::state(result).engine, std::move(copy)))
      .transform([result] { return result; });
}

}  // namespace quire
