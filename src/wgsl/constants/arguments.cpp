// The rules that one or two constant arguments can break, whatever the others turn out to be.
#include "wgsl/constants/value.hpp"

namespace quire::wgsl {

namespace constants {

namespace {

/// Calls `check` with each component, if the argument is constant.
void for_components(const Constant* argument, auto&& check) {
  if (argument == nullptr) return;
  for (std::size_t i = 0; i < argument->scalars.size(); ++i) check(component(*argument, i));
}

void for_components(const Constant* a, const Constant* b, auto&& check) {
  if (a == nullptr || b == nullptr) return;
  for (std::size_t i = 0; i < a->scalars.size(); ++i) check(component(*a, i), component(*b, i));
}

void check_divisor(const Constant* divisor) {
  for_components(divisor, [](Value value) {
    if (is_integer(value.scalar) && value.is_zero()) undefined("the divisor is zero");
  });
}

void check_shift(Scalar shifted, const Constant* count) {
  if (is_abstract(shifted)) return;
  for_components(count, [&](Value value) {
    if (value.bits() < bits_in(shifted)) return;
    undefined("a {}-bit integer cannot be shifted by {}", bits_in(shifted), value.bits());
  });
}

void check_bit_range(Scalar scalar, const Constant* offset, const Constant* count) {
  for_components(offset, count, [&](Value first, Value length) {
    if (first.bits() + length.bits() <= bits_in(scalar)) return;
    undefined("{} bits at offset {} do not fit in {} bits", length.bits(), first.bits(),
              bits_in(scalar));
  });
}

void check_exponent(Scalar scalar, const Constant* exponent) {
  const int most = format_of(scalar).exponent_bias + 1;
  for_components(exponent, [&](Value value) {
    if (value.integer <= most) return;
    undefined("the exponent of ldexp is {}, but must be at most {}", value.integer, most);
  });
}

void check_limits(const Constant* lows, const Constant* highs) {
  for_components(lows, highs, [](Value low, Value high) {
    if (!(high < low)) return;
    undefined("clamp's low limit {} is above its high limit {}", low.spelling(), high.spelling());
  });
}

void check_edges(const Constant* starts, const Constant* ends) {
  for_components(starts, ends, [](Value start, Value end) {
    if (start == end) undefined("both edges of smoothstep are {}", start.spelling());
  });
}

}  // namespace

}  // namespace constants

void check_arguments(ir::Op op, std::span<const ir::Type* const> parameters,
                     std::span<const ir::Constant* const> arguments) {
  switch (op) {
    case ir::Op::divide:
    case ir::Op::remainder: constants::check_divisor(arguments[1]); break;
    case ir::Op::shift_left:
    case ir::Op::shift_right: constants::check_shift(parameters[0]->scalar, arguments[1]); break;
    case ir::Op::clamp: constants::check_limits(arguments[1], arguments[2]); break;
    case ir::Op::extract_bits:
      constants::check_bit_range(parameters[0]->scalar, arguments[1], arguments[2]);
      break;
    case ir::Op::insert_bits:
      constants::check_bit_range(parameters[0]->scalar, arguments[2], arguments[3]);
      break;
    case ir::Op::ldexp: constants::check_exponent(parameters[0]->scalar, arguments[1]); break;
    case ir::Op::smoothstep: constants::check_edges(arguments[0], arguments[1]); break;
    default: break;
  }
}

}  // namespace quire::wgsl
