#include <algorithm>
#include <cmath>
#include <set>

#include <gtest/gtest.h>

#include "ir/overloads.hpp"
#include "wgsl/constants/evaluate.hpp"

namespace quire::wgsl {
namespace {

using ir::Constant;
using ir::Op;
using ir::Scalar;
using Text = std::string_view;

// A value is written as literals with spaces between them, and a matrix with `|` between its
// columns. An outcome is such a value, or else the reason that there is none.
struct Call {
  Op op;
  std::vector<Text> arguments;
  Text outcome;
};

const std::vector<Call> operator_calls{
    {Op::negate, {"1.5f -2f"}, "-1.5f 2f"},
    {Op::logical_not, {"true false"}, "false true"},
    {Op::complement, {"1u"}, "4294967294u"},
    {Op::complement, {"0"}, "-1"},
    {Op::add, {"4294967295u", "2"}, "1u"},
    {Op::add, {"18446744073709551615lu", "2"}, "1lu"},
    {Op::add,
     {"9223372036854775807", "1"},
     "9223372036854775807 + 1 does not fit in a 64-bit integer"},
    {Op::add, {"2048h", "1"}, "2048h"},
    {Op::add, {"1f 2f|3f 4f", "1f 1f|2f 2f"}, "2f 3f|5f 6f"},
    {Op::subtract, {"10", "1i 20i"}, "9i -10i"},
    {Op::multiply, {"747796405u", "2891336453u"}, "2596035977u"},
    {Op::multiply, {"2147483647i", "2"}, "-2i"},
    {Op::multiply, {"256h", "256h"}, "256 * 256 does not fit in f16"},
    {Op::multiply, {"1f 2f|3f 4f", "2"}, "2f 4f|6f 8f"},
    {Op::multiply, {"1f 2f 3f|4f 5f 6f", "1f 10f"}, "41f 52f 63f"},
    {Op::multiply, {"1f 10f 100f", "1f 2f 3f|4f 5f 6f"}, "321f 654f"},
    {Op::multiply, {"1f 2f 3f|4f 5f 6f", "1f 0f|1f 1f"}, "1f 2f 3f|5f 7f 9f"},
    {Op::divide, {"-7", "2"}, "-3"},
    {Op::divide, {"18446744073709551615lu", "2"}, "9223372036854775807lu"},
    {Op::divide, {"1u 1u", "1u 0u"}, "the divisor is zero"},
    {Op::divide, {"1.0", "0"}, "1 / 0 divides by zero"},
    {Op::divide, {"-2147483648", "-1i"}, "-2147483648 / -1 does not fit in i32"},
    {Op::remainder, {"-1", "768i"}, "-1i"},
    {Op::remainder, {"-5.5", "2"}, "-1.5"},
    {Op::bit_and, {"true true", "false true"}, "false true"},
    {Op::bit_or, {"-8i", "3"}, "-5i"},
    {Op::bit_xor, {"12", "10"}, "6"},
    {Op::shift_left, {"1u", "31"}, "2147483648u"},
    {Op::shift_left, {"1i", "31"}, "1 << 31 does not fit in i32"},
    {Op::shift_left, {"-1i", "1"}, "-2i"},
    {Op::shift_left, {"0u", "32"}, "a 32-bit integer cannot be shifted by 32"},
    {Op::shift_left, {"0", "100"}, "0"},
    {Op::shift_left, {"-1", "64"}, "-1 << 64 does not fit in a 64-bit integer"},
    {Op::shift_right, {"-8", "64"}, "-1"},
    {Op::shift_right, {"0x8000000000000000lu", "63"}, "1lu"},
    {Op::equal, {"0.0 1.0", "-0.0 2.0"}, "true false"},
    {Op::not_equal, {"true", "false"}, "true"},
    {Op::less, {"1", "0x8000000000000000lu"}, "true"},
    {Op::less_equal, {"1 2 3", "2 2 2"}, "true true false"},
    {Op::greater, {"1 2 3", "2 2 2"}, "false false true"},
    {Op::greater_equal, {"1 2 3", "2 2 2"}, "false true true"},
};

const std::vector<Call> integer_calls{
    {Op::abs, {"-3i 3i"}, "3i 3i"},
    {Op::all, {"true false"}, "false"},
    {Op::any, {"true false"}, "true"},
    {Op::clamp, {"-5 5 1", "0 0 0", "2 2 2"}, "0 2 1"},
    {Op::clamp, {"1", "3", "2"}, "clamp's low limit 3 is above its high limit 2"},
    {Op::count_leading_zeros, {"0 1 -1"}, "32i 31i 0i"},
    {Op::count_leading_zeros, {"1lu"}, "63lu"},
    {Op::count_one_bits, {"-1 5"}, "32i 2i"},
    {Op::count_trailing_zeros, {"0u 8u"}, "32u 3u"},
    {Op::dot, {"1 2 3", "4 5 6"}, "32"},
    {Op::dot4_i8_packed, {"0xff02", "0x0304"}, "5i"},
    {Op::dot4_u8_packed, {"0xff02", "0x0304"}, "773u"},
    {Op::extract_bits, {"0xf0i", "4", "4"}, "-1i"},
    {Op::extract_bits, {"0xf0u", "4", "4"}, "15u"},
    {Op::extract_bits, {"1li", "64", "0"}, "0li"},
    {Op::extract_bits,
     {"1u", "4294967295", "2"},
     "2 bits at offset 4294967295 do not fit in 32 bits"},
    {Op::first_leading_bit, {"0 -1 -5 8"}, "-1i -1i 2i 3i"},
    {Op::first_trailing_bit, {"0u 12u"}, "4294967295u 2u"},
    {Op::insert_bits, {"0xffffu", "0x10", "4", "4"}, "0xff0fu"},
    {Op::max, {"1u 5u", "3 3"}, "3u 5u"},
    {Op::min, {"-1", "3"}, "-1"},
    {Op::reverse_bits, {"6u"}, "0x60000000u"},
    {Op::select, {"1 2", "3 4", "true false"}, "3 2"},
    {Op::select, {"1 2", "3 4", "true"}, "3 4"},
    {Op::sign, {"-7 0 7"}, "-1 0 1"},
};

const std::vector<Call> float_calls{
    {Op::abs, {"-0.0"}, "0.0"},
    {Op::acos, {"-1f"}, "3.14159265f"},
    {Op::acos, {"2f"}, "acos(2) has no value"},
    {Op::acosh, {"1.25f"}, "0.69314718f"},
    {Op::asin, {"1f"}, "1.57079633f"},
    {Op::asinh, {"0.75f"}, "0.69314718f"},
    {Op::atan, {"1f"}, "0.78539816f"},
    {Op::atan2, {"1f", "-1f"}, "2.35619449f"},
    {Op::atanh, {"-0.99999994f"}, "-8.66433974f"},
    {Op::atanh, {"1f"}, "atanh(1) has no value"},
    {Op::ceil, {"-1.5 1.5"}, "-1.0 2.0"},
    {Op::cos, {"1f"}, "0.540302305868f"},
    {Op::cosh, {"1f"}, "1.54308063f"},
    {Op::cross, {"1 2 3", "4 5 6"}, "-3.0 6.0 -3.0"},
    {Op::degrees, {"1f"}, "57.2957795f"},
    {Op::determinant, {"1f 2f|3f 4f"}, "-2f"},
    {Op::determinant, {"1f 0f 2f -1f|3f 0f 0f 5f|2f 1f 4f -3f|1f 0f 5f 0f"}, "30f"},
    {Op::distance, {"1 1", "4 5"}, "5.0"},
    {Op::dot, {"200h 200h", "200h 200h"}, "40000 + 40000 does not fit in f16"},
    {Op::exp, {"1f"}, "2.71828183f"},
    {Op::exp, {"100f"}, "exp(100) does not fit in f32"},
    {Op::exp2, {"10"}, "1024.0"},
    {Op::face_forward, {"1 2", "1 0", "1 0"}, "-1.0 -2.0"},
    {Op::floor, {"-1.5 1.5"}, "-2.0 1.0"},
    {Op::fma, {"2", "3", "4"}, "10.0"},
    {Op::fract, {"-1.25"}, "0.75"},
    {Op::frexp, {"12.0 0.0"}, "0.75 0.0 4 0"},
    {Op::inverse_sqrt, {"4"}, "0.5"},
    {Op::ldexp, {"0.5f", "128"}, "0x1p127f"},
    {Op::ldexp, {"0f", "129"}, "the exponent of ldexp is 129, but must be at most 128"},
    {Op::ldexp, {"1.0", "-9223372036854775807"}, "0.0"},
    {Op::length, {"-3e38f"}, "3e38f"},
    {Op::log, {"2f"}, "0.69314718f"},
    {Op::log, {"0"}, "log(0) has no value"},
    {Op::log2, {"32"}, "5.0"},
    {Op::mix, {"0 4", "8 8", "0.25"}, "2.0 5.0"},
    {Op::modf, {"-1.5f"}, "-0.5f -1f"},
    {Op::normalize, {"3f 4f"}, "0.6f 0.8f"},
    {Op::normalize, {"0f 0f"}, "a vector of length 0 cannot be normalized"},
    {Op::pow, {"2", "10"}, "1024.0"},
    {Op::pow, {"-2", "2"}, "pow(-2, 2) has no value"},
    {Op::quantize_to_f16, {"2051"}, "2052f"},
    {Op::quantize_to_f16, {"65505"}, "65505 does not fit in f16"},
    {Op::radians, {"180f"}, "3.14159265f"},
    {Op::reflect, {"1 -1", "0 1"}, "1.0 1.0"},
    {Op::refract, {"0 -1", "0 1", "0.5"}, "0.0 -1.0"},
    {Op::refract, {"1 0", "0 1", "2"}, "0.0 0.0"},
    {Op::round, {"0.5 1.5 2.5 -2.5"}, "0.0 2.0 2.0 -2.0"},
    {Op::saturate, {"-1.0 0.5 2.0"}, "0.0 0.5 1.0"},
    {Op::sin, {"1f"}, "0.84147098f"},
    {Op::sinh, {"1f"}, "1.17520119f"},
    {Op::smoothstep, {"4", "0", "3"}, "0.15625"},
    {Op::smoothstep, {"1", "1", "3"}, "both edges of smoothstep are 1"},
    {Op::sqrt, {"2lf"}, "1.4142135623730951lf"},
    {Op::step, {"1 1", "0 1"}, "0.0 1.0"},
    {Op::tan, {"1f"}, "1.55740772f"},
    {Op::tanh, {"1f"}, "0.76159416f"},
    {Op::transpose, {"1f 2f 3f|4f 5f 6f"}, "1f 4f|2f 5f|3f 6f"},
    {Op::trunc, {"-1.5 1.5"}, "-1.0 1.0"},
};

const std::vector<Call> packing_calls{
    {Op::pack2x16float, {"1 -2"}, "0xc0003c00u"},
    {Op::pack2x16snorm, {"-1 2"}, "0x7fff8001u"},
    {Op::pack2x16unorm, {"0.5 -1.0"}, "0x8000u"},
    {Op::pack4x8snorm, {"1.0 -1.0 0.5 0.0"}, "0x40817fu"},
    {Op::pack4x8unorm, {"1.0 -1.0 0.5 2.0"}, "0xff8000ffu"},
    {Op::pack4xi8, {"1 -1 300 0"}, "0x2cff01u"},
    {Op::pack4xi8_clamp, {"1 -1 300 -300"}, "0x807fff01u"},
    {Op::pack4xu8, {"1 2 300 4"}, "0x042c0201u"},
    {Op::pack4xu8_clamp, {"1 2 300 4"}, "0x04ff0201u"},
    {Op::unpack2x16float, {"0xc0003c00"}, "1f -2f"},
    {Op::unpack2x16float, {"0x7c00"}, "the bits 0x7c00 are not a finite f16"},
    {Op::unpack2x16snorm, {"0x7fff8000"}, "-1f 1f"},
    {Op::unpack2x16unorm, {"0xffff3333"}, "0.2f 1f"},
    {Op::unpack4x8snorm, {"0x80817f"}, "1f -1f -1f 0f"},
    {Op::unpack4x8unorm, {"0xff33"}, "0.2f 1f 0f 0f"},
    {Op::unpack4xi8, {"0x807fff01"}, "1i -1i 127i -128i"},
    {Op::unpack4xu8, {"0x807fff01"}, "1u 255u 127u 128u"},
};

const std::array all_calls{&operator_calls, &integer_calls, &float_calls, &packing_calls};

class Constants : public testing::Test {
 protected:
  Constant read_scalar(Text text) {
    if (text == "true" || text == "false") {
      return {types.scalar(Scalar::boolean), {{.integer = text == "true" ? 1 : 0}}};
    }
    if (!text.starts_with('-')) return read_literal(types, text);
    Constant value = read_literal(types, text.substr(1));
    ir::Number& number = value.scalars[0];
    number = is_float(value.type->scalar) ? ir::Number{.real = -number.real}
                                          : ir::Number{.integer = -number.integer};
    return value;
  }

  Constant read(Text text) {
    const auto columns = static_cast<u32>(std::ranges::count(text, '|')) + 1;
    Constant value;
    Scalar scalar{};
    for (std::size_t start = 0; start < text.size();) {
      const std::size_t end = std::min(text.find_first_of(" |", start), text.size());
      const Constant part = read_scalar(text.substr(start, end - start));
      scalar = part.type->scalar;
      value.scalars.push_back(part.scalars[0]);
      start = end + 1;
    }
    const auto rows = static_cast<u32>(value.scalars.size()) / columns;
    value.type = columns > 1 ? types.matrix(scalar, columns, rows) : types.vector(scalar, rows);
    return value;
  }

  Constant call(Op op, const std::vector<Text>& texts, const ir::Type* target = nullptr) {
    std::vector<Constant> arguments;
    std::vector<const ir::Type*> given;
    given.reserve(texts.size());
    for (const Text text : texts) given.push_back(arguments.emplace_back(read(text)).type);
    const ir::Overload overload = resolve_overload(types, op, given, true, target).value();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      arguments[i] = convert(arguments[i], overload.parameters[i]);
    }
    return evaluate(op, overload.result, arguments);
  }

  static std::string show(const Constant& value) {
    std::string shown;
    for (const ir::Number& n : value.scalars) shown += fmt::format("{}/{} ", n.integer, n.real);
    return shown;
  }

  void expect_outcome(Text outcome, auto&& work) {
    Constant actual;
    try {
      actual = work();
    } catch (const Undefined& undefined) {
      EXPECT_EQ(undefined.reason, outcome);
      return;
    }
    try {
      const Constant expected = read(outcome);
      EXPECT_EQ(show(actual), show(expected)) << outcome;
      if (actual.type->is_numeric()) {
        EXPECT_EQ(actual.type->name, expected.type->name) << outcome;
      }
    } catch (const Undefined&) {
      ADD_FAILURE() << "got " << show(actual) << "instead of: " << outcome;
    }
  }

  /// What `check_arguments` says. An argument that begins with `?` is known only at run time.
  std::string objection(Op op, const std::vector<Text>& texts) {
    std::deque<Constant> values;
    std::vector<const ir::Type*> parameters;
    std::vector<const Constant*> arguments;
    for (const Text text : texts) {
      const bool is_known = !text.starts_with('?');
      parameters.push_back(values.emplace_back(read(text.substr(is_known ? 0 : 1))).type);
      arguments.push_back(is_known ? &values.back() : nullptr);
    }
    try {
      check_arguments(op, parameters, arguments);
      return "";
    } catch (const Undefined& undefined) {
      return undefined.reason;
    }
  }

  ir::Types types;
};

TEST_F(Constants, OperationsGiveKnownValues) {
  for (const std::vector<Call>* calls : all_calls) {
    for (const Call& each : *calls) {
      SCOPED_TRACE(name_of(each.op));
      expect_outcome(each.outcome, [&] { return call(each.op, each.arguments); });
    }
  }
}

TEST_F(Constants, EveryEvaluableOperationHasACase) {
  std::set tested{Op::bitcast};
  for (const std::vector<Call>* calls : all_calls) {
    for (const Call& each : *calls) tested.insert(each.op);
  }
  for (std::size_t i = 0; i < ir::op_count; ++i) {
    const auto op = static_cast<Op>(i);
    EXPECT_EQ(tested.contains(op), is_evaluable(op)) << name_of(op);
  }
}

// Under the sanitizers, this also shows that no edge is undefined behaviour.
TEST_F(Constants, ExtremeArgumentsGiveAValueOfTheTypeOrAReason) {
  std::vector<Constant> extremes;
  for (const Text text :
       {"0", "-1", "9223372036854775807", "-1i", "0u", "64u", "4294967295u",
        "18446744073709551615lu", "0f", "-3.4e38f", "65504h", "1e308", "5e-324"}) {
    extremes.push_back(read(text));
  }
  constexpr i64 least = std::numeric_limits<i64>::min();
  extremes.push_back({types.scalar(Scalar::abstract_int), {{.integer = least}}});
  extremes.push_back({types.scalar(Scalar::i64), {{.integer = least}}});

  const auto attempt = [&](Op op, u32 width, std::vector<Constant> arguments) {
    std::vector<const ir::Type*> given;
    for (Constant& argument : arguments) {
      argument = Constant::splat(types.vector(argument.type->scalar, width), argument.scalars[0]);
      given.push_back(argument.type);
    }
    const std::optional overload = resolve_overload(types, op, given, true);
    if (!overload || overload->parameters != given) return;
    try {
      const Constant result = evaluate(op, overload->result, arguments);
      ASSERT_EQ(result.scalars.size(), overload->result->scalar_count);
      for (const ir::Number& number : result.scalars) EXPECT_TRUE(std::isfinite(number.real));
    } catch (const Undefined& undefined) {
      EXPECT_FALSE(undefined.reason.empty());
    }
  };
  for (auto op = Op::negate; is_evaluable(op); op = static_cast<Op>(static_cast<int>(op) + 1)) {
    for (const u32 width : {1U, 4U}) {
      for (const Constant& a : extremes) {
        attempt(op, width, {a});
        for (const Constant& b : extremes) {
          attempt(op, width, {a, b});
          attempt(op, width, {a, b, b});
        }
      }
    }
  }
}

TEST_F(Constants, BitcastKeepsTheBits) {
  for (const auto& [from, to] :
       std::vector<std::pair<Text, Text>>{{"1f", "0x3f800000u"},
                                          {"-1i", "4294967295u"},
                                          {"1u", "0x1p-149f"},
                                          {"1h -2h", "0xc0003c00u"},
                                          {"0xc0003c00u 0u", "1h -2h 0h 0h"},
                                          {"1lf", "0u 0x3ff00000u"},
                                          {"1u 2u 3u 4u", "0x200000001lu 0x400000003lu"}}) {
    EXPECT_EQ(show(call(Op::bitcast, {from}, read(to).type)), show(read(to))) << from;
  }
  expect_outcome("the bits 0x7f800000 are not a finite f32",
                 [&] { return call(Op::bitcast, {"0x7f800000u"}, types.scalar(Scalar::f32)); });
}

TEST_F(Constants, ConversionsRoundClampOrRefuse) {
  struct Conversion {
    Text from;
    Scalar to;
    Text outcome;
    bool strict = false;
  };
  for (const Conversion& each : std::vector<Conversion>{
           {"5000000000", Scalar::u32, "5000000000 does not fit in u32"},
           {"-1", Scalar::u64, "-1 does not fit in u64"},
           {"-1i", Scalar::u32, "4294967295u"},
           {"-1i", Scalar::u64, "18446744073709551615lu"},
           {"0x1ffffffffli", Scalar::i32, "-1i"},
           {"-3.9f 1e20f", Scalar::i32, "-3i 2147483520i"},
           {"-0.5f -1f 1e20f", Scalar::u32, "0u 0u 4294967040u"},
           {"1e20", Scalar::u32, "4294967295u"},
           {"1e30", Scalar::i64, "9223372036854774784li"},
           {"0x1000001000000001", Scalar::f32, "0x1.000002p60f"},
           {"70000u", Scalar::f16, "70000 does not fit in f16"},
           {"3.4028235e38", Scalar::f32, "0x1.fffffep127f"},
           {"3.4028235e38", Scalar::f32, "3.4028235e+38 does not fit in f32", true},
           {"-0.0 0.5", Scalar::boolean, "false true"},
           {"true false", Scalar::f16, "1h 0h"},
           {"0.1 1.0|2.0 3.0", Scalar::f32, "0.1f 1f|2f 3f"}}) {
    const Constant from = read(each.from);
    expect_outcome(each.outcome, [&] {
      return convert(from, types.with_scalar(from.type, each.to), each.strict);
    });
  }
  const Constant parts = call(Op::frexp, {"0.1"});
  EXPECT_EQ(show(convert(parts, types.concrete(parts.type))), show(read("0.8f -3i")));
}

TEST_F(Constants, SomeArgumentsAreWrongWhateverTheOthersAre) {
  for (const Call& each : std::vector<Call>{
           {Op::remainder, {"?1i", "0i"}, "the divisor is zero"},
           {Op::divide, {"?1f", "0f"}, ""},
           {Op::shift_right, {"?1lu", "63u"}, ""},
           {Op::shift_right, {"?1u 1u", "1u 32u"}, "a 32-bit integer cannot be shifted by 32"},
           {Op::clamp, {"1f", "3f", "?2f"}, ""},
           {Op::insert_bits,
            {"?1u", "?1u", "30u", "3u"},
            "3 bits at offset 30 do not fit in 32 bits"},
           {Op::ldexp, {"?1h", "17i"}, "the exponent of ldexp is 17, but must be at most 16"}}) {
    EXPECT_EQ(objection(each.op, each.arguments), each.outcome);
  }
}

TEST_F(Constants, LiteralsAreRoundedOnce) {
  for (const auto& [text, real] :
       std::vector<std::pair<Text, double>>{{"1.", 1},
                                            {".5e1", 5},
                                            {"01.5", 1.5},
                                            {"2f", 2},
                                            {"0x.8", 0.5},
                                            {"0x1.f", 1.9375},
                                            {"0X1P-24h", 0x1p-24},
                                            {"1e-99999999999999999999", 0},
                                            {"0.1lf", 0.1},
                                            {"1.00000005960464477539062500000001f", 0x1.000002p0},
                                            {"2049h", 2048},
                                            {"2049.0000000000004h", 2050},
                                            {"2049.00000000000000000001h", 2050},
                                            {"2050.99999999999999999999h", 2050}}) {
    EXPECT_EQ(read_literal(types, text).scalars[0].real, real) << text;
  }
  EXPECT_EQ(read_literal(types, "0x1f").scalars[0].integer, 31);
}

TEST_F(Constants, BadLiteralsAreRefused) {
  for (const Text text : {"",
                          ".",
                          "0x",
                          "0x.p2",
                          "0x1p",
                          "1e",
                          "1e+",
                          "012",
                          "01f",
                          "1.0u",
                          "1e3i",
                          "0x3h",
                          "0xf.h",
                          "1ff",
                          "1l",
                          "2147483648i",
                          "4294967296u",
                          "9223372036854775808",
                          "18446744073709551616lu",
                          "1e39f",
                          "65520h",
                          "1e999",
                          "0x1.00000001p0f",
                          "0x1.00000000000000001p0f",
                          "0x1p-150f",
                          "0x1p-9999f",
                          "0x1.002p0h"}) {
    EXPECT_THROW(read_literal(types, text), Undefined) << text;
  }
}

}  // namespace
}  // namespace quire::wgsl
