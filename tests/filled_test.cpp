// Workgroup memory goes without its zeros only where no kernel could see them.

#include "shaders.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

/// Whether the variable `s` of this type is zeroed, in a workgroup of 8 x 4. `t` is the index of an
/// invocation, and `l` its id.
bool is_zeroed(std::string_view type, std::string_view body, std::string_view helpers = "") {
  const std::string source = fmt::format(R"(
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    var<workgroup> s: {};
    {}
    @compute @workgroup_size(8, 4)
    fn main(@builtin(local_invocation_index) t: u32, @builtin(local_invocation_id) l: vec3u) {{
      {}
    }})",
                                         type, helpers, body);
  std::size_t length = 0;
  bool has_grown = false;
  const auto observe = [&](std::string_view pass, const ir::Module& module) {
    if (pass == "zero_workgroup_memory") has_grown = module.entry->body.size() > length;
    length = module.entry->body.size();
  };
  const compile::Program program(source, {}, ample_device(Dialect::spirv), observe);
  return has_grown;
}

constexpr std::string_view row = "array<u32, 32>";
constexpr std::string_view tile = "array<array<u32, 9>, 4>";

TEST(WorkgroupMemory, IsNotZeroedIfItIsFilledBeforeTheFirstBarrier) {
  EXPECT_FALSE(is_zeroed(row, "s[t] = 1; workgroupBarrier(); out[t] = s[out[0]];"));
  EXPECT_FALSE(is_zeroed(row, "s[31 - (l.y * 8 + l.x)] = 1; workgroupBarrier(); out[t] = s[0];"));
  EXPECT_FALSE(is_zeroed(
      "array<u32, 64>", "s[2 * t] = 1; s[2 * t + 1] = 2; workgroupBarrier(); out[t] = s[out[0]];"));
  EXPECT_FALSE(is_zeroed(tile, "s[l.y][l.x] = 1; workgroupBarrier(); out[t] = s[l.x / 2][l.y];"));
  EXPECT_FALSE(is_zeroed("array<atomic<u32>, 32>",
                         "atomicStore(&s[t], 0); workgroupBarrier(); atomicAdd(&s[out[t]], 1);"));
  EXPECT_FALSE(is_zeroed(row, "if t < 9 { out[t] = 2; } out[t] = first(t);",
                         "fn first(k: u32) -> u32 { s[k] = k; workgroupBarrier(); return s[0]; }"));
}

TEST(WorkgroupMemory, IsZeroedIfAnElementMayBeReadAndNotWritten) {
  for (const char* opening :
       {"s[t] = 1;", "s[t / 2] = 1; workgroupBarrier();", "s[l.x] = 1; workgroupBarrier();",
        "s[t + 1] = 1; workgroupBarrier();", "s[out[t]] = 1; workgroupBarrier();",
        "s[t] += 1; workgroupBarrier();", "s[t] = 1; storageBarrier();",
        "if out[t] > 0 { s[t] = 1; } workgroupBarrier();",
        "if out[t] > 0 { return; } s[t] = 1; workgroupBarrier();",
        "if t > 0 { out[t] = peek(); } s[t] = 1; workgroupBarrier();",
        "out[t] = peek(); s[t] = 1; workgroupBarrier();", "put(t); workgroupBarrier();",
        "out[t] = workgroupUniformLoad(&s[0]); s[t] = 1; workgroupBarrier();"}) {
    EXPECT_TRUE(is_zeroed(row, fmt::format("{} out[t] = s[out[0]];", opening),
                          "fn peek() -> u32 { return s[3]; }"
                          "fn put(k: u32) { if k == 5 { return; } s[k] = 1; }"))
        << opening;
  }
  for (const char* read : {"s[l.y][l.x + 1]", "s[0][out[0]]", "row[l.x]"}) {
    const char* whole = read[0] == 'r' ? "let row = s[0];" : "";
    EXPECT_TRUE(is_zeroed(
        tile, fmt::format("s[l.y][l.x] = 1; workgroupBarrier(); {} out[t] = {};", whole, read)))
        << read;
  }
  EXPECT_TRUE(is_zeroed("array<vec2u, 32>", "s[t].x = 1; workgroupBarrier(); out[t] = s[0].y;"));
}

}  // namespace
}  // namespace quire::test
