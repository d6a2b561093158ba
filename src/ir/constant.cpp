#include "ir/constant.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace quire::ir {

Constant Constant::splat(const Type* type, Number number) {
  return {type, std::vector(narrow<std::size_t>(type->scalar_count), number)};
}

Constant Constant::part(u32 index) const {
  const Type* inner = type->part(index);
  const u64 first = type->scalars_before(index);
  const std::span taken = std::span(scalars).subspan(narrow<std::size_t>(first),
                                                     narrow<std::size_t>(inner->scalar_count));
  return {inner, {taken.begin(), taken.end()}};
}

bool Constant::is_zero() const {
  return std::ranges::all_of(scalars, [](const Number& number) {
    return number.integer == 0 && std::bit_cast<u64>(number.real) == 0;
  });
}

}  // namespace quire::ir
