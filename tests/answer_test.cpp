// Whether each operation, as a writer spells it, gives the right answer on the device.

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "overloads.hpp"
#include "shaders.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using testing::ElementsAre;
using testing::IsNan;

bool device_has(std::string_view feature) {
  return std::ranges::count(shared_device().adapter().features, feature) > 0;
}

/// The `count` elements of `b`, after one workgroup.
template <class T>
std::vector<T> answers(const std::string& source, const std::vector<T>& a, std::size_t count) {
  std::vector<T> b(count);
  shared_device().compile(source).run({in(a), inout(b)}, {.over = 1});
  return b;
}

/// Each scalar of an operand takes the next of a row. Between them the rows tell signed from
/// unsigned, and suit every function's domain.
constexpr std::array<std::array<double, 7>, 3> sample_reals{
    {{0.125, 0.25, 0.3125, 0.4375, 0.5625, 0.6875, 0.875},
     {-2.5, 1.75, 3.25, -0.75, 2.25, -1.25, 4.5},
     {3.5, 2.25, 1.125, 4.25, 1.25, 2.75, 5.25}}};
constexpr std::array<std::array<i64, 7>, 3> sample_integers{
    {{6, 3, 5, 12, 1, 7, 9}, {-7, 2, -300, 5, -3, 200, 4}, {-70'000, 3, 5, 2, 7, 4, 6}}};

std::string sample_of(const ir::Type& type, std::size_t row, std::size_t first) {
  std::vector<std::string> scalars;
  for (std::size_t i = first; i < first + type.scalar_count; ++i) {
    const i64 integer = sample_integers[row][i % 7];
    scalars.push_back(
        is_float(type.scalar)            ? fmt::format("{}", sample_reals[row][i % 7])
        : is_signed(type.scalar)         ? fmt::format("{}", integer)
        : type.scalar == ir::Scalar::u32 ? fmt::format("{}", static_cast<u32>(integer))
        : type.scalar == ir::Scalar::u64 ? fmt::format("{}lu", static_cast<u64>(integer))
                                         : fmt::format("{}", integer % 2 == 0));
  }
  return fmt::format("{}({})", type.name, fmt::join(scalars, ", "));
}

/// WGSL that tests whether the same parts of `got` and `want` are near enough.
std::string agreement(const ir::Type& type, const std::string& part = "") {
  if (type.is_plain()) {
    if (!is_float(type.scalar)) return fmt::format("all(got{0} == want{0})", part);
    return fmt::format("all(abs(got{0} - want{0}) <= {1} * (1 + abs(want{0})))", part,
                       type.scalar == ir::Scalar::f16 ? 0.02 : 0.001);
  }
  std::vector<std::string> tests;
  tests.reserve(type.part_count());
  for (u32 i = 0; i < type.part_count(); ++i) {
    tests.push_back(agreement(
        *type.part(i), type.members.empty() ? fmt::format("[{}]", i) : "." + type.members[i].name));
  }
  return fmt::format("{}", fmt::join(tests, " && "));
}

/// Sets `b[place]` to 1 if the device agrees with the compiler. `is_set` hides the operands.
std::string comparison(const Call& call, std::size_t row, std::size_t place) {
  std::string constants;
  std::string variables;
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    const std::string value = sample_of(*call.operands[i], row, i);
    constants += fmt::format("const v{} = {}; ", i, value);
    variables += fmt::format("var v{0}: {1}; if is_set {{ v{0} = {2}; }} ", i,
                             call.operands[i]->name, value);
  }
  return fmt::format("{{ {0}const want = {2}; {{ {1}let got = {2}; b[{4}] = u32({3}); }} }}\n",
                     constants, variables, call.expression, agreement(*call.result), place);
}

/// Not if the device lacks a type, or an operand is outside the function's domain.
bool is_faultless(const std::string& source, const Capabilities& device) {
  try {
    return compile::Program(source, {}, device).warnings().empty();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::source) throw;
    return false;
  }
}

TEST(Answers, EachOperationAgreesWithConstantEvaluation) {
  const std::string directive = device_has("f16") ? "enable f16;" : "";
  const Capabilities device{.features = {device_has("f16"), device_has("f64"), device_has("i64")}};
  ir::Types types;
  for (const ir::Op op : computing_operations()) {
    std::vector<Call> calls = calls_of(types, op);
    // Other shapes are no different, where an operation has many.
    if (calls.size() > 12) {
      std::erase_if(calls, [](const Call& call) { return call.operands[0]->count % 2 == 0; });
    }
    std::vector<std::string> tests;
    for (const Call& call : calls) {
      for (std::size_t row = 0; row < sample_reals.size(); ++row) {
        const std::string test = comparison(call, row, tests.size());
        if (is_faultless(fmt::format("{}{}", directive, a_to_b("let is_set = true;" + test)),
                         device))
          tests.push_back(test);
      }
    }
    ASSERT_FALSE(tests.empty()) << name_of(op);
    const std::string body = fmt::format("let is_set = a[0] == 1; {}", fmt::join(tests, ""));
    const Words agreed = answers<u32>(directive + a_to_b(body, "u32", 1), {1}, tests.size());
    for (std::size_t i = 0; i < tests.size(); ++i) EXPECT_EQ(agreed[i], 1U) << tests[i];
  }
}

TEST(Answers, DoublesAreRoundedAtEverySize) {
  if (!device_has("f64")) GTEST_SKIP() << "the device has no f64";
  std::vector<double> given;
  for (const double whole : {0.0, 1.0, 2.0, 0x1p24, 0x1p30 + 1, 0x1p50, 0x1p52 + 1, 1e300}) {
    for (const double part : {0.0, 0.25, std::nextafter(0.5, 0.0), 0.5, 0.75})
      given.insert(given.end(), {whole + part, -whole - part});
  }
  const std::vector got = answers(a_to_b(R"(for (var k = 0u; k < arrayLength(&a); k++) {
    b[3 * k] = round(a[k]); b[3 * k + 1] = trunc(a[k]); b[3 * k + 2] = modf(a[k]).fract; })",
                                         "f64", 1),
                                  given, 3 * given.size());
  for (std::size_t k = 0; k < given.size(); ++k) {
    const double x = given[k];
    EXPECT_THAT(std::span(got).subspan(3 * k, 3),
                ElementsAre(std::nearbyint(x), std::trunc(x), x - std::trunc(x)));
  }
}

TEST(Answers, FloatsKeepTheirRoundingAndTheirSpecialValues) {
  if (shared_device().adapter().backend != "vulkan") GTEST_SKIP() << "only Vulkan promises it";
  const std::string source = a_to_b(R"(
    b[0] = a[0] + 1e4 - 1e4;
    b[1] = f32(a[1] != a[1]) + 2 * f32(a[1] == a[1]) + 4 * f32(!(a[1] < 1)) + 8 * f32(bool(a[1]));
    b[2] = a[2] * 0;
    b[3] = min(a[1], 2) + max(3, a[1]);
    b[4] = f32(bitcast<u32>(-a[3]) >> 31) + 2 * f32(bitcast<u32>(-a[3] + 0) >> 31);
    b[5] = tanh(a[2]) - tanh(-1e3 * a[0]);
    b[6] = tanh(a[1]);)",
                                    "f32", 1);
  EXPECT_THAT(answers<float>(source, {0.1F, NAN, INFINITY, 0}, 7),
              ElementsAre(0.099609375F, 13, IsNan(), 5, 1, 2, IsNan()));
}

TEST(Answers, AProductIsFusedWhereverItIsWrittenInASum) {
  if (shared_device().adapter().backend != "vulkan") GTEST_SKIP() << "only Vulkan promises it";
  const std::string source = a_to_b(R"(
    let x = a[0];
    let square = x * x;
    b[0] = fma(x, x, -square);
    b[1] = x * x - square;
    let both = vec3f(x * x, -(x * x), 1) - vec3f(square, -square, 1);
    b[2] = both.x;
    b[3] = -both.y + both.z;
    b[4] = (square - vec2f(1, x * x)).y * -1;
    b[5] = a[1] * x + x * x;
    b[6] = dot(vec2f(a[1], x), vec2f(x));)",
                                    "f32", 1);
  // What the square loses in rounding, or zero where the device's `fma` rounds too.
  const std::vector got = answers<float>(source, {1 + 0x1p-12F, -1 - 0x1p-12F}, 7);
  EXPECT_THAT(got[0], testing::AnyOf(0x1p-24F, 0));
  EXPECT_THAT(got, testing::Each(got[0]));
}

TEST(Answers, FloatsHaveTheSameBitsInARowAndInABox) {
  const Kernel kernel =
      paged_device().compile(a_to_b("if id.y == 0 { b[i] = exp(f32(id.y) + 1.37); }", "f32", 1));
  const std::vector<float> unused(1);
  std::array<std::vector<float>, 2> results{unused, unused};
  for (const u32 rows : {1, 2})
    kernel.run({in(unused), out(results[rows - 1])}, {.over = {1, rows}});
  EXPECT_EQ(results[0], results[1]);
}

TEST(Answers, AtomicsHave64Bits) {
  if (!device_has("atomic64")) GTEST_SKIP() << "the device has no 64-bit atomics";
  const std::string source = R"(
    @group(0) @binding(0) var<storage, read> a: array<i64>;
    @group(0) @binding(1) var<storage, read_write> b: array<atomic<i64>>;
    var<workgroup> top: atomic<u64>;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
      let own = (i64(t) - 2) * a[0];
      atomicAdd(&b[0], own);
      atomicMin(&b[1], own);
      atomicMax(&top, u64(own));
      atomicCompareExchangeWeak(&b[2], 0, i64(workgroupUniformLoad(&top)));
    })";
  constexpr i64 unit = i64{1} << 40;
  EXPECT_THAT(answers<i64>(source, {unit}, 3), ElementsAre(12 * unit, -2 * unit, -unit));
}

TEST(Answers, ASubgroupSharesItsValues) {
  if (!device_has("subgroups")) GTEST_SKIP() << "the device has no subgroups";
  // Every subgroup has at least the four lanes that are used. Their values are 3, -2, 5 and 6.
  const std::vector<std::pair<const char*, int>> in_lane_two{{"subgroupAdd(v)", 12},
                                                             {"subgroupMul(v)", -180},
                                                             {"subgroupInclusiveAdd(v)", 6},
                                                             {"subgroupExclusiveAdd(v)", 1},
                                                             {"subgroupInclusiveMul(f32(v))", -30},
                                                             {"subgroupExclusiveMul(v)", -6},
                                                             {"subgroupMin(v)", -2},
                                                             {"subgroupMin(u32(v))", 3},
                                                             {"subgroupMax(f32(v))", 6},
                                                             {"subgroupAnd(v | 4)", 4},
                                                             {"subgroupOr(v)", -1},
                                                             {"subgroupXor(v)", -2},
                                                             {"subgroupAll(v > 0)", 0},
                                                             {"subgroupAny(v < 0)", 1},
                                                             {"subgroupBallot(v > 0).x", 13},
                                                             {"subgroupElect()", 0},
                                                             {"subgroupBroadcast(v, 1)", -2},
                                                             {"subgroupBroadcastFirst(v)", 3},
                                                             {"subgroupShuffle(v, 3 - i)", -2},
                                                             {"subgroupShuffleUp(v, 2)", 3},
                                                             {"subgroupShuffleDown(v, 1)", 6},
                                                             {"subgroupShuffleXor(v, 3)", -2},
                                                             {"quadBroadcast(v, 3)", 6},
                                                             {"quadSwapX(v)", 6},
                                                             {"quadSwapY(v)", 3},
                                                             {"quadSwapDiagonal(v)", -2}};
  std::string body = "let v = a[i]; subgroupBarrier();";
  for (std::size_t n = 0; n < in_lane_two.size(); ++n)
    body += fmt::format("b[{} + i] = i32({});", 4 * n, in_lane_two[n].first);
  const std::vector got = answers<int>("enable subgroups;" + a_to_b(body, "i32", 4), {3, -2, 5, 6},
                                       4 * in_lane_two.size());
  for (std::size_t n = 0; n < in_lane_two.size(); ++n)
    EXPECT_EQ(got[4 * n + 2], in_lane_two[n].second) << in_lane_two[n].first;
}

}  // namespace
}  // namespace quire::test
