// How workgroups are put into blocks, which no kernel may be able to tell.

#include "api/access.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

/// `t` is the invocation's place in its workgroup of 64, and `g` is the workgroup's.
std::string cooperating(std::string_view body, std::string_view size = "64") {
  return fmt::format(R"(
    @group(0) @binding(0) var<storage, read> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> b: array<u32>;
    var<workgroup> part: array<u32, 64>;
    var<workgroup> total: atomic<u32>;
    @compute @workgroup_size({})
    fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) t: u32) {{
      let g = group.x;
      let i = 64 * g + t;
      {}
    }})",
                     size, body);
}

constexpr std::string_view tree_sum = R"(
  part[t] = a[i];
  for (var s = 32u; s > 0; s /= 2) {
    workgroupBarrier();
    if t < s { part[t] += part[t + s]; }
  }
  b[i] = workgroupUniformLoad(&part[0]);)";

/// Element i of `a` is i.
void expect_in_any_block(const std::string& source, const std::function<u32(u32)>& want) {
  SCOPED_TRACE(source);
  constexpr u32 count = 37 * 64;
  for (const Device* device : {&shared_device(), &paged_device()}) {
    const Kernel kernel = device->compile(source);
    const Array<u32> b = device->array<u32>(count);
    detail::Access::state(kernel).object->forced.tuning = {
        .merge = 2, .repeats = 3, .interior = plan::Tuning::Interior::for_any_values};
    const std::vector<Binding> bindings{device->upload(counting(count)), b};
    kernel.run(bindings, {.groups = count / 64});
    EXPECT_EQ(b.read(), tabulate(count, want));
    EXPECT_THAT(kernel.explain(bindings, {.groups = count / 64}),
                HasSubstr(device->adapter().backend == "vulkan" ? "1 side by side and 3 in turn"
                                                                : "not merged"));
  }
}

TEST(WorkgroupsInTurn, DoNotSeeEachOthersMemory) {
  for (const char* size : {"64", "8, 8"}) {
    expect_in_any_block(cooperating(tree_sum, size), [](u32 i) { return i / 64 * 4096 + 2016; });
    expect_in_any_block(
        cooperating("part[t] = a[i]; workgroupBarrier(); b[i] = part[63 - t];", size),
        [](u32 i) { return i ^ 63; });
  }
}

TEST(WorkgroupsInTurn, EachStartWithZeros) {
  expect_in_any_block(cooperating(R"(
    atomicAdd(&total, 1);
    if t == g { part[t] += 5; }
    workgroupBarrier();
    b[i] = atomicLoad(&total) + part[t];)"),
                      [](u32 i) { return i % 64 == i / 64 ? 69 : 64; });
}

TEST(WorkgroupsInTurn, AllRunThoughOneReturnsEarly) {
  expect_in_any_block(cooperating(R"(
    if g % 2 == 0 { return; }
    part[t] = a[i];
    workgroupBarrier();
    if t % 3 == 0 { return; }
    b[i] = part[t ^ 1];)"),
                      [](u32 i) { return i / 64 % 2 == 0 || i % 64 % 3 == 0 ? 0 : i ^ 1; });
}

TEST(WorkgroupsInTurn, AreNotThoseOfAKernelThatLeavesBeforeABarrier) {
  const auto can_repeat = [](std::string_view guard) {
    const std::string source = cooperating(fmt::format(
        "if {} {{ return; }} part[t] = a[i]; workgroupBarrier(); b[i] = part[t ^ 1];", guard));
    return compile::Program(source, {}, {.dialect = Dialect::spirv}).can_repeat();
  };
  EXPECT_TRUE(can_repeat("64 * g >= arrayLength(&b)"));
  EXPECT_FALSE(can_repeat("i >= arrayLength(&b)"));
}

TEST(WorkgroupsInTurn, LoadWhatANeighbourHasStored) {
  expect_in_any_block(cooperating(R"(
    let own = 64 * g + t % 32;
    if t < 32 { b[own] = a[i]; }
    storageBarrier();
    if t >= 32 { b[own] += 1; })"),
                      [](u32 i) { return i % 64 < 32 ? i + 1 : 0; });
}

TEST(WorkgroupsInTurn, KeepTheirSubgroups) {
  if (std::ranges::count(shared_device().adapter().features, "subgroups") == 0)
    GTEST_SKIP() << "the device has no subgroups";
  expect_in_any_block(R"(
    enable subgroups;
    @group(0) @binding(0) var<storage, read> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> b: array<u32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_size) size: u32) {
      let all = subgroupAdd(1u);
      if id.x % 3 == 0 { return; }
      b[id.x] = a[id.x] + all - min(size, 64);
    })",
                      [](u32 i) { return i % 3 == 0 ? 0 : i; });
}

/// The merge and the repeats for a job that fills the device many times.
std::pair<u32, u32> blocks_for(const std::string& source) {
  const Capabilities device{.dialect = Dialect::spirv};
  plan::Job job;
  job.groups = {4096, 1024, 1};
  const plan::Tuning tuning = plan::tune(compile::Program(source, {}, device), job, device);
  return {tuning.merge, tuning.repeats};
}

TEST(Tuning, RepeatsOnlyWhatCannotWaitForAnotherWorkgroup) {
  const auto repeats = [](const std::string& source) { return blocks_for(source).second; };
  EXPECT_GT(repeats(cooperating(tree_sum)), 1U);
  EXPECT_GT(repeats(a_to_b("var at = i; while a[at] != 0 { at = a[at]; } b[i] = at;")), 1U);
  EXPECT_EQ(repeats(a_to_b("for (var k = 0u; k < a[0]; k++) { b[i] += a[k]; }")), 1U);
  const std::string flag = "@group(0) @binding(2) var<storage, read_write> flag: atomic<u32>;";
  for (const char* wait :
       {"while atomicLoad(&flag) < i {}",
        "var k = 0; while k < 2 { if atomicLoad(&flag) < i { continue; } k++; }"})
    EXPECT_EQ(repeats(flag + a_to_b(wait)), 1U) << wait;
}

TEST(Tuning, WidensTheRowsOfASmallKernel) {
  const auto merge = [](std::string_view size, std::string_view body) {
    return blocks_for(cooperating(body, size)).first;
  };
  std::string large;
  for (int i = 0; i < 100; ++i) large += "b[i] += a[i];";
  EXPECT_EQ(merge("8, 8", "b[i] = a[i];"), 4U);
  EXPECT_EQ(merge("16, 16", "b[i] = a[i];"), 2U);
  EXPECT_EQ(merge("256", "b[i] = a[i];"), 1U);
  EXPECT_EQ(merge("16, 16", large), 1U);
  EXPECT_EQ(merge("16, 16", tree_sum), 1U);
}

}  // namespace
}  // namespace quire::test
