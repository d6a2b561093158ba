// Operations that see a value as fields of bits, with the first component lowest.
#include <algorithm>
#include <bit>
#include <cmath>

#include <quire/element.hpp>

#include "wgsl/constants/functions.hpp"

namespace quire::wgsl::constants {

namespace {

u64 encoded(Value value) {
  if (!is_float(value.scalar)) return value.bits();
  if (value.scalar == Scalar::f16) return Half(value.real).bits;
  if (value.scalar == Scalar::f32) return std::bit_cast<u32>(static_cast<float>(value.real));
  return std::bit_cast<u64>(value.real);
}

double decoded_float(u64 bits, Scalar scalar) {
  if (scalar == Scalar::f64) return std::bit_cast<double>(bits);
  if (scalar == Scalar::f32) return std::bit_cast<float>(static_cast<u32>(bits));
  return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
}

Value decoded(u64 bits, Scalar scalar) {
  if (!is_float(scalar)) return Value::wrapped(bits, scalar);
  const double real = decoded_float(bits, scalar);
  if (!std::isfinite(real)) undefined("the bits {:#x} are not a finite f{}", bits, bits_in(scalar));
  return {{.real = real}, scalar};
}

Constant bitcast(const Type* result, const Constant& source) {
  const u32 from_bits = bits_in(source.type->scalar);
  const u32 to_bits = bits_in(result->scalar);
  return tabulate(result, [&](u32 i) {
    u64 bits = 0;
    for (u32 filled = 0; filled < to_bits; filled += from_bits) {
      const u32 position = i * to_bits + filled;
      bits |= encoded(component(source, position / from_bits)) >> position % from_bits << filled;
    }
    return decoded(bits & low_bits(to_bits), result->scalar);
  });
}

/// How a component is held in its share of a u32.
enum class Field : std::uint8_t { half, snorm, unorm, integer, clamped_integer };

u64 packed_field(Field field, Value value, u32 width) {
  const bool has_sign = field == Field::snorm || is_signed(value.scalar);
  const auto most = static_cast<i64>(low_bits(has_sign ? width - 1 : width));
  switch (field) {
    case Field::half: return encoded(to_f16(value));
    case Field::integer: return value.bits();
    case Field::clamped_integer:
      return static_cast<u64>(std::clamp<i64>(value.integer, -most - 1, most));
    default: {
      const double unit = std::clamp(value.real, has_sign ? -1.0 : 0.0, 1.0);
      return static_cast<u64>(static_cast<i64>(std::floor(0.5 + static_cast<double>(most) * unit)));
    }
  }
}

Constant pack(Field field, const Type* result, const Constant& vector) {
  const u32 width = 32 / vector.type->count;
  u64 word = 0;
  for (u32 i = 0; i < vector.type->count; ++i) {
    word |= (packed_field(field, component(vector, i), width) & low_bits(width)) << i * width;
  }
  return Constant::splat(result, Value::wrapped(word, Scalar::u32));
}

i64 field_of(const Constant& word, u32 index, u32 width, bool has_sign) {
  const u64 bits = component(word, 0).bits() >> index * width & low_bits(width);
  return has_sign ? sign_extended(bits, width) : static_cast<i64>(bits);
}

Constant unpack(Field field, const Type* result, const Constant& word) {
  const u32 width = 32 / result->count;
  const bool has_sign = field == Field::snorm || is_signed(result->scalar);
  const auto most = static_cast<double>(low_bits(has_sign ? width - 1 : width));
  return tabulate(result, [&](u32 i) -> ir::Number {
    const i64 held = field_of(word, i, width, has_sign);
    if (field == Field::integer) return {.integer = held};
    if (field == Field::half) return decoded(static_cast<u64>(held), Scalar::f16);
    return {.real = rounded(std::max(static_cast<double>(held) / most, -1.0), Scalar::f32)};
  });
}

Constant dot_of_bytes(const Type* result, const Constant& a, const Constant& b) {
  const bool has_sign = is_signed(result->scalar);
  i64 sum = 0;
  for (u32 i = 0; i < 4; ++i) sum += field_of(a, i, 8, has_sign) * field_of(b, i, 8, has_sign);
  return Constant::splat(result, {.integer = sum});
}

}  // namespace

std::optional<Constant> repacking(Op op, const Type* result, Arguments arguments) {
  const Constant& first = arguments[0];
  switch (op) {
    case Op::bitcast: return bitcast(result, first);
    case Op::dot4_i8_packed:
    case Op::dot4_u8_packed: return dot_of_bytes(result, first, arguments[1]);
    case Op::pack2x16float: return pack(Field::half, result, first);
    case Op::pack2x16snorm:
    case Op::pack4x8snorm: return pack(Field::snorm, result, first);
    case Op::pack2x16unorm:
    case Op::pack4x8unorm: return pack(Field::unorm, result, first);
    case Op::pack4xi8:
    case Op::pack4xu8: return pack(Field::integer, result, first);
    case Op::pack4xi8_clamp:
    case Op::pack4xu8_clamp: return pack(Field::clamped_integer, result, first);
    case Op::unpack2x16float: return unpack(Field::half, result, first);
    case Op::unpack2x16snorm:
    case Op::unpack4x8snorm: return unpack(Field::snorm, result, first);
    case Op::unpack2x16unorm:
    case Op::unpack4x8unorm: return unpack(Field::unorm, result, first);
    case Op::unpack4xi8:
    case Op::unpack4xu8: return unpack(Field::integer, result, first);
    default: return std::nullopt;
  }
}

}  // namespace quire::wgsl::constants
