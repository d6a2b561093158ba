// Valid kernels that need more than a device has.

#include "shaders.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

std::string refusal(const std::string& source, const Capabilities& device) {
  return error_of([&] { compile::Program(source, {}, device); });
}

TEST(Features, AMissingFeatureIsNamedWhereItIsNeeded) {
  for (const auto& [body, feature] :
       std::vector<std::pair<std::string, std::string>>{{"b[i] = u32(f16(i));", "f16"},
                                                        {"b[i] = u32(f64(i));", "f64"},
                                                        {"b[1li] = i;", "i64"},
                                                        {"b[i] = subgroupAdd(i);", "subgroups"}}) {
    const std::string source = "enable f16, subgroups;" + a_to_b(body);
    EXPECT_THAT(refusal(source, {}),
                AllOf(testing::StartsWith("kernel.wgsl:4:"), HasSubstr("'" + feature + "'")));
    EXPECT_EQ(refusal(source, ample_device(Dialect::naga)), "(no error)");
  }
}

TEST(Features, WhatNoDeviceHasIsRefused) {
  for (const auto& [source, words] : std::vector<std::pair<std::string, std::string>>{
           {a_to_b("_ = asin(f64(i));"), "no 64-bit form"},
           {a_to_b("_ = frexp(f64(i));"), "no 64-bit form"},
           {a_to_b("_ = countOneBits(u64(i));"), "no 64-bit form"},
           {a_to_b("s.n = i;") + "struct S { n: u32, a: atomic<u64> } var<workgroup> s: S;",
            "'atomic64'"},
           {a_to_b("", "u32", 257), "over the device's limit of 256"},
           {a_to_b("w[0] = 1;") + "var<workgroup> w: array<u32, 4097>;", "limit of 16384"}}) {
    EXPECT_THAT(refusal(source, ample_device(Dialect::naga)), HasSubstr(words));
  }
}

TEST(Features, FunctionsOfDoublesNeedWideIntegers) {
  EXPECT_THAT(refusal(a_to_b("_ = sin(f64(i));"), {.features = {.f64 = true}}),
              AllOf(testing::StartsWith("kernel.wgsl:4:"), HasSubstr("'i64'")));
}

TEST(Features, FunctionsOfDoublesCountInFullTowardsTheLimitOnOperations) {
  std::string functions = "fn f0(x: f64) -> f64 { return pow(x, x); }";
  for (u32 n = 1; n <= 14; ++n)
    functions += fmt::format("fn f{0}(x: f64) -> f64 {{ return f{1}(f{1}(x)); }}", n, n - 1);
  const Capabilities device = ample_device(Dialect::spirv);
  EXPECT_EQ(refusal(a_to_b("_ = f8(1);") + functions, device), "(no error)");
  EXPECT_THAT(refusal(a_to_b("_ = f14(1);") + functions, device), HasSubstr("limit of 4194304"));
}

TEST(Features, BranchesThatNestTooDeepAreFound) {
  std::string exits;
  for (u32 n = 0; n < 80; ++n) exits += fmt::format("if i == {} {{ return; }}", n);
  EXPECT_EQ(compile::Program(a_to_b(exits), {}, {}).facts().branch_depth, 80U);

  std::string chain;
  for (u32 n = 0; n < 44; ++n) chain += "if i > 0 && a[i] > 0 {} else ";
  const compile::Program deep(
      a_to_b(fmt::format("{0}{{ {0}{{ {0}{{ b[0]++; }} b[0]++; }} b[0]++; }}", chain)), {}, {});
  EXPECT_REFUSED(std::ignore = deep.text(shape_for(deep, "")), "limit of 127");
}

}  // namespace
}  // namespace quire::test
