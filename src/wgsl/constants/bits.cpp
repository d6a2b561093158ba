// Operators and builtin functions on the bits of integers.
#include <algorithm>
#include <bit>

#include "wgsl/constants/functions.hpp"

namespace quire::wgsl::constants {

namespace {

/// Only an abstract integer may be shifted by its width or more.
Value shifted_right(Value value, u64 count) {
  if (is_unsigned(value.scalar)) return Value::wrapped(value.bits() >> count, value.scalar);
  return {{.integer = value.integer >> std::min<u64>(count, 63)}, value.scalar};
}

Value shifted_left(Value value, u64 count) {
  const Value shifted = Value::wrapped(count < 64 ? value.bits() << count : 0, value.scalar);
  if (shifted_right(shifted, count) != value) {
    does_not_fit(fmt::format("{} << {}", value.spelling(), count), value.scalar);
  }
  return shifted;
}

u64 extracted_bits(Value value, u32 offset, u32 count) {
  if (count == 0) return 0;
  const u64 field = value.bits() >> offset & low_bits(count);
  return is_signed(value.scalar) ? static_cast<u64>(sign_extended(field, count)) : field;
}

u64 inserted_bits(u64 bits, u64 field, u32 offset, u32 count) {
  if (count == 0) return bits;
  const u64 mask = low_bits(count) << offset;
  return (bits & ~mask) | (field << offset & mask);
}

u64 reversed_bits(u64 bits, u32 width) {
  u64 reversed = 0;
  for (u32 i = 0; i < width; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

}  // namespace

std::optional<Value> bit_function(Op op, const Operands& operands) {
  const Value value = operands[0];
  const u64 bits = value.bits();
  const u64 other = operands[1].bits();
  const u32 width = bits_in(value.scalar);
  const auto result = [&](auto made) {
    return Value::wrapped(static_cast<u64>(made), value.scalar);
  };
  const auto count = [&](std::size_t index) { return static_cast<u32>(operands[index].integer); };
  constexpr int no_bit = -1;
  switch (op) {
    case Op::complement: return result(~bits);
    case Op::bit_and: return result(bits & other);
    case Op::bit_or: return result(bits | other);
    case Op::bit_xor: return result(bits ^ other);
    case Op::shift_left: return shifted_left(value, other);
    case Op::shift_right: return shifted_right(value, other);
    case Op::count_leading_zeros: return result(std::countl_zero(bits) - (64 - width));
    case Op::count_one_bits: return result(std::popcount(bits));
    case Op::count_trailing_zeros: return result(std::countr_zero(bits | ~low_bits(width)));
    case Op::extract_bits: return result(extracted_bits(value, count(1), count(2)));
    case Op::first_leading_bit:
      return result(63 - std::countl_zero(value.is_negative() ? ~bits & low_bits(width) : bits));
    case Op::first_trailing_bit: return result(bits == 0 ? no_bit : std::countr_zero(bits));
    case Op::insert_bits: return result(inserted_bits(bits, other, count(2), count(3)));
    case Op::reverse_bits: return result(reversed_bits(bits, width));
    default: return std::nullopt;
  }
}

}  // namespace quire::wgsl::constants
