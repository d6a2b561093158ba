#include <algorithm>
#include <cmath>
#include <limits>

#include <quire/element.hpp>

namespace quire {

namespace {

constexpr std::uint16_t half_sign = 0x8000;
constexpr std::uint16_t half_infinity = 0x7c00;
constexpr std::uint16_t half_nan = 0x7e00;
constexpr int half_fraction_bits = 10;
constexpr int half_min_exponent = -14;

}  // namespace

Half::Half(double value) {
  const double magnitude = std::abs(value);
  if (std::isnan(value)) {
    bits = half_nan;
  } else if (magnitude >= 65520) {
    bits = half_infinity;
  } else if (magnitude != 0) {
    // The leading one, or a carry out of the fraction, lands in the exponent field.
    const int exponent = std::max(std::ilogb(magnitude), half_min_exponent);
    const auto steps = std::lrint(std::ldexp(magnitude, half_fraction_bits - exponent));
    bits =
        static_cast<std::uint16_t>(((exponent - half_min_exponent) << half_fraction_bits) + steps);
  }
  if (std::signbit(value)) bits |= half_sign;
}

Half::operator float() const {
  const int magnitude = bits & ~half_sign;
  const int scale = std::max((magnitude >> half_fraction_bits) - 1, 0);
  float value = std::ldexp(static_cast<float>(magnitude - (scale << half_fraction_bits)),
                           scale + half_min_exponent - half_fraction_bits);
  if (magnitude == half_infinity) value = std::numeric_limits<float>::infinity();
  if (magnitude > half_infinity) value = std::numeric_limits<float>::quiet_NaN();
  return (bits & half_sign) != 0 ? -value : value;
}

}  // namespace quire
