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
  u64 first = type->members.empty() ? index * inner->scalar_count : 0;
  for (u32 i = 0; i < index && !type->members.empty(); ++i) first += type->part(i)->scalar_count;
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
