#include "convert/scalars.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/numbers.hpp"

namespace quire::convert {

namespace {

u64 swap_bytes(u64 bits, u32 bytes) {
  bits = std::rotl(bits, 32);
  bits = (bits & 0x0000ffff0000ffff) << 16 | (bits >> 16 & 0x0000ffff0000ffff);
  bits = (bits & 0x00ff00ff00ff00ff) << 8 | (bits >> 8 & 0x00ff00ff00ff00ff);
  return bits >> (64 - 8 * bytes);
}

bool is_signed(Scalar scalar) { return name_of(scalar).starts_with('i'); }

std::optional<u64> integer_bits(Number value, Scalar scalar) {
  if (const double* real = std::get_if<double>(&value)) {
    if (*real != std::trunc(*real) || *real < -0x1p63 || *real >= 0x1p64) return std::nullopt;
    value = *real < 0 ? Number(static_cast<i64>(*real)) : Number(static_cast<u64>(*real));
  }
  const u64 most = scalar == Scalar::boolean
                       ? 1
                       : ~u64{0} >> (64 - 8 * bytes_of(scalar) + (is_signed(scalar) ? 1 : 0));
  const i64* with_sign = std::get_if<i64>(&value);
  const u64 bits = with_sign != nullptr ? static_cast<u64>(*with_sign) : std::get<u64>(value);
  const bool negative = with_sign != nullptr && *with_sign < 0;
  return (negative ? is_signed(scalar) && ~bits <= most : bits <= most) ? std::optional(bits)
                                                                        : std::nullopt;
}

}  // namespace

Number load(const std::byte* from, Scalar scalar, bool big_endian) {
  const u32 bytes = bytes_of(scalar);
  u64 bits = 0;
  std::memcpy(&bits, from, bytes);
  if (big_endian) bits = swap_bytes(bits, bytes);
  if (scalar == Scalar::f64) return std::bit_cast<double>(bits);
  if (scalar == Scalar::f32) return double{std::bit_cast<float>(static_cast<u32>(bits))};
  if (scalar == Scalar::f16)
    return double{static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)))};
  if (!is_signed(scalar)) return bits;
  return static_cast<i64>(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

bool store(Number value, std::byte* to, Scalar scalar, bool big_endian, std::string_view what) {
  const double real = std::visit([](auto number) { return static_cast<double>(number); }, value);
  double kept = real;
  std::optional<u64> bits;
  if (scalar == Scalar::f64) {
    bits = std::bit_cast<u64>(real);
  } else if (scalar == Scalar::f32) {
    kept = static_cast<float>(real);
    bits = std::bit_cast<u32>(static_cast<float>(real));
  } else if (scalar == Scalar::f16) {
    kept = static_cast<float>(Half(real));
    bits = Half(real).bits;
  } else {
    bits = integer_bits(value, scalar);
  }
  if (!bits || std::isinf(kept) != std::isinf(real)) {
    fail("{} in '{}' does not fit in {}",
         std::visit([](auto number) { return fmt::to_string(number); }, value), what,
         name_of(scalar));
  }
  if (big_endian) bits = swap_bytes(*bits, bytes_of(scalar));
  std::memcpy(to, &*bits, bytes_of(scalar));
  return kept != real && !std::isnan(real);
}

}  // namespace quire::convert
