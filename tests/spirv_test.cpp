// What the SPIR-V writer says to a driver. Whether the driver then gives WGSL's answers is for
// answer_test.cpp and jobs.json.

#include "spirv.hpp"

#include "overloads.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using testing::Not;

std::string listing(const std::string& source, const Capabilities::Floats& floats = {}) {
  const Shader shader = spirv_for(source, {}, vulkan_device(floats), "");
  EXPECT_EQ(faults_in(shader), "");
  std::string text;
  spvtools::SpirvTools(SPV_ENV_VULKAN_1_2).Disassemble(shader.spirv, &text);
  return text;
}

std::size_t occurrences(std::string_view text, std::string_view word) {
  std::size_t count = 0;
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    ++count;
  return count;
}

std::string kernel_around(const Call& call) {
  std::string text = "enable f16, subgroups; diagnostic(off, subgroup_uniformity);";
  for (std::size_t i = 0; i < call.operands.size(); ++i)
    text += fmt::format("var<private> v{}: {};", i, call.operands[i]->name);
  return fmt::format("{} @compute @workgroup_size(4) fn main() {{ var r = {}; r = r; }}", text,
                     call.expression);
}

TEST(Spirv, HasEveryOverload) {
  std::vector ops = computing_operations();
  for (std::size_t number = 0; number < ir::op_count; ++number) {
    const auto op = static_cast<ir::Op>(number);
    if (effect_of(op) == ir::Effect::subgroup && op != ir::Op::subgroup_barrier) ops.push_back(op);
  }
  ir::Types types;
  for (const ir::Op op : ops) {
    const std::vector calls = calls_of(types, op);
    EXPECT_FALSE(calls.empty()) << name_of(op);
    for (const Call& call : calls) {
      const std::string source = kernel_around(call);
      const std::string error = error_of([&] {
        EXPECT_EQ(faults_in(spirv_for(source, {}, vulkan_device({}), "")), "") << source;
      });
      EXPECT_THAT(error, testing::AnyOf("(no error)", HasSubstr("no 64-bit form"))) << source;
    }
  }
}

TEST(Spirv, HasEveryAtomic) {
  for (const std::string_view type : {"i32", "u32", "i64", "u64", "f32"}) {
    std::string calls = "atomicStore(p, atomicLoad(p));";
    for (const std::string name : {"Add", "Sub", "Min", "Max", "Exchange"})
      calls += "atomic" + name + "(p, 1);";
    if (type != "f32") {
      calls += "atomicAnd(p, 1); atomicOr(p, atomicXor(p, 1));";
      calls += "if atomicCompareExchangeWeak(p, 1, 2).exchanged { atomicStore(p, 3); }";
    }
    EXPECT_EQ(faults_in_spirv(fmt::format(R"(
      @group(0) @binding(0) var<storage, read_write> b: array<atomic<{0}>>;
      var<workgroup> w: atomic<{0}>;
      @compute @workgroup_size(4) fn main() {{
        {{ let p = &b[1]; {1} }}
        {{ let p = &w; {1} atomicStore(&b[0], workgroupUniformLoad(p)); }}
      }})",
                                          type, calls)),
              "");
  }
}

TEST(Spirv, StructuresCodeThatIsNeverReached) {
  for (const char* body : {
           "loop { b[0] = 1; break; }",
           "loop { if i > 0 { return; } else { break; } continuing { b[0] = 1; break if i > 1; } }",
           "loop { if i > 0 { return; } } b[0] = 1;",
           "loop { let v = b[0]; if v > 0 { continue; } return; continuing { break if v > 1; } }",
           "loop { continuing { loop { if b[0] > 0 { break; } } if i > 0 {} break if b[1] > 0; } }",
           "if i > 0 { return; } else { return; } var v = i; b[0] = v;",
           "switch i { case 0, 5 { return; } default { return; } } b[0] = 1;",
           "switch i { default {} }",
           "switch i32(i) { case -1, 5 { b[0] = 1; } default {} }",
           "for (;;b[0]--) { switch i { case 1 {continue;} default {break;} } if i > 2 {break;} }",
           "if i > 0 {} else {}",
       }) {
    EXPECT_EQ(faults_in_spirv(a_to_b(body)), "") << body;
  }
}

TEST(Spirv, AsksForStrictFloatsInTheDevicesOwnWay) {
  const std::string source = a_to_b("b[i] = a[i] + 1e4 - 1e4;", "f32");
  const std::string older = listing(source, {.keep_special = {true, true, true}});
  EXPECT_EQ(occurrences(older, "NoContraction"), 2U);
  EXPECT_THAT(older,
              AllOf(HasSubstr("SignedZeroInfNanPreserve 32"), Not(HasSubstr("Preserve 16"))));
  EXPECT_THAT(listing(source), Not(HasSubstr("Preserve")));
  EXPECT_THAT(listing(source, {.keep_special = {true, true, true}, .fast_math_modes = true}),
              AllOf(HasSubstr("FPFastMathDefault %float %uint_0"), Not(HasSubstr("NoContraction")),
                    Not(HasSubstr("Preserve"))));
}

TEST(Spirv, KeepsFloatAtomicsForEachVariableThatTheDeviceCanServe) {
  const std::string source = a_to_b("atomicAdd(&sum, 1); atomicSub(&top, 1); atomicMax(&top, 2);") +
                             "var<workgroup> sum: atomic<f32>; var<workgroup> top: atomic<f32>;";
  const auto native_and_emulated = [&](const Capabilities::Floats& floats) {
    const std::string text = listing(source, floats);
    return std::pair(occurrences(text, "OpAtomicF"), occurrences(text, "OpAtomicCompareExchange"));
  };
  EXPECT_THAT(native_and_emulated({}), testing::Pair(0, 3));
  EXPECT_THAT(native_and_emulated({.atomic_add = true}), testing::Pair(1, 2));
  EXPECT_THAT(native_and_emulated({true, true}), testing::Pair(3, 0));
}

TEST(Spirv, AsksForNoMoreThanItNeeds) {
  const std::string plain = listing(a_to_b("b[i] = a[i];"), {true, true, {true, true, true}, true});
  EXPECT_EQ(occurrences(plain, "OpCapability"), 3U);
  EXPECT_THAT(plain, AllOf(HasSubstr("NonWritable"), Not(HasSubstr("Coherent"))));
  EXPECT_THAT(listing(a_to_b("b[i] = a[i]; storageBarrier();")), HasSubstr("Coherent"));
}

TEST(Spirv, KeepsOneCopyOfATable) {
  const std::string source = a_to_b("let u = t; b[i] = t[i] + u[a[i]] + f(i);") +
                             "const t = array(3u, 1, 4); fn f(i: u32) -> u32 { return t[i]; }";
  EXPECT_EQ(occurrences(listing(source), "OpVariable %_ptr_Private"), 1U);
}

TEST(Spirv, RefusesAListThatItCannotEncode) {
  std::string cases;
  for (u32 n = 0; n < 40'000; ++n) cases += fmt::format("{},", n);
  EXPECT_REFUSED(faults_in_spirv(a_to_b("switch i { case " + cases + " {} default {} }")),
                 "limit of");
}

}  // namespace
}  // namespace quire::test
