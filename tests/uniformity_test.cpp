// WGSL's uniformity and alias analyses, from source to message.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ir/validate.hpp"
#include "wgsl/lower.hpp"

namespace quire::wgsl {
namespace {

using testing::HasSubstr;

/// Empty if the source is accepted.
std::string refusal_of(const std::string& source) {
  try {
    ir::validate(lower(std::make_shared<ir::Source>(source, "k.wgsl"), {.strict = true}).module);
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::source) << error.what();
    return error.what();
  }
  return "";
}

struct Case {
  /// Of an entry point in which `u` is uniform, `t` is not, and the variable `x` is at first.
  std::string body;
  std::string functions{};
};

std::string source_of(const Case& example) {
  return R"(enable subgroups;
@group(0) @binding(0) var<uniform> u: u32;
@group(0) @binding(1) var<storage> ro: array<u32>;
@group(0) @binding(2) var<storage, read_write> rw: array<u32>;
@group(0) @binding(3) var ro_image: texture_storage_2d<r32uint, read>;
@group(0) @binding(4) var rw_image: texture_storage_2d<r32uint, read_write>;
var<workgroup> tile: array<u32, 4>;
var<workgroup> count: atomic<u32>;
var<private> own: u32;
alias P = ptr<function, u32>;
fn sync() { workgroupBarrier(); }
fn need(value: u32) { if value > 0 { sync(); } }
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
var x = u;
)" + example.body +
         "\n}\n" + example.functions;
}

void expect_accepted(const std::vector<Case>& examples) {
  for (const Case& example : examples)
    EXPECT_EQ(refusal_of(source_of(example)), "") << example.body;
}

void expect_refused(const std::vector<Case>& examples, const char* words = "uniform") {
  for (const Case& example : examples) {
    const std::string message = refusal_of(source_of(example));
    EXPECT_THAT(message.substr(0, message.find('\n')), HasSubstr(words)) << example.body;
  }
}

TEST(Uniformity, Values) {
  expect_accepted({
      {"need(u + group.x + ro[u] + arrayLength(&rw));"},
      {"need(workgroupUniformLoad(&tile[u]));"},
      {"need(textureLoad(ro_image, vec2u()).x + textureDimensions(rw_image).x);"},
  });
  expect_refused({
      {"need(t);"},
      {"need(ro[t]);"},
      {"need(rw[0]);"},
      {"need(tile[0]);"},
      {"need(own);"},
      {"need(atomicLoad(&count));"},
      {"need(subgroupAdd(1u));"},
      {"need(textureLoad(rw_image, vec2u()).x);"},
      {"_ = workgroupUniformLoad(&tile[t]);"},
      {"", R"(struct Ids { @builtin(workgroup_id) a: vec3u, @builtin(local_invocation_id) b: vec3u }
              @compute @workgroup_size(8) fn other(ids: Ids) { need(ids.a.x); })"},
  });
}

TEST(Uniformity, Control) {
  const std::string synced = "fn synced() -> bool { sync(); return true; }";
  expect_accepted({
      {"if t > 0 { rw[0] = 1; } sync();"},
      {"if u > 0 { return; } sync();"},
      {"switch t { case 0 { break; } default {} } sync();"},
      {"for (var i = t; i < 9; i++) { if i == 3 { continue; } } sync();"},
      {"loop { sync(); if t > 0 { break; } else { break; } }"},
      {"_ = synced() && t > 0; _ = u > 0 || synced();", synced},
      {"leave(t); sync();", "fn leave(a: u32) { if a > 0 { return; } }"},
  });
  expect_refused({
      {"if t > 0 { sync(); }"},
      {"if t > 0 { return; } sync();"},
      {"switch t { default { sync(); } }"},
      {"loop { sync(); if t > 0 { break; } }"},
      {"loop { sync(); continuing { break if t > 0; } }"},
      {"while u > 0 { switch t { case 0 { continue; } default {} } sync(); }"},
      {"while u > 0 { if t > 0 { return; } } sync();"},
      {"_ = t > 0 && synced();", synced},
  });
}

TEST(Uniformity, Variables) {
  expect_accepted({
      {"x = t; x = 1; need(x);"},
      {"x = t; let p = &x; *p = 1; need(x);"},
      {"x = t; if u > 0 { x = 1; } else { x = 2; } need(x);"},
      {"if u > 0 { x = t; return; } need(x);"},
      {"loop { x = t; if u > 0 { x = 1; break; } } need(x);"},
      {"while u > 0 { var y = 0u; need(y); y = t; }"},
      {"var v = vec2(t); v = vec2(u); need(v.x);"},
  });
  expect_refused({
      {"if t > 0 { x = 1; } need(x);"},
      {"x = t; if u > 0 { x = 1; } need(x);"},
      {"x = t; x += 1; need(x);"},
      {"while u > 0 { need(x); x = t; }"},
      {"var y = u; while u > 0 { need(y); y = x; x = t; }"},
      {"while u > 0 { if u > 1 { x = t; continue; } x = 1; } need(x);"},
      {"loop { if u > 1 { break; } x = t; if u > 2 { break; } x = 1; } need(x);"},
      {"switch u { default { x = t; if u > 1 { break; } x = 1; } } need(x);"},
      {"var v = vec2(t); v.x = 1; v.y = 1; need(v.x);"},
      {"var v = vec2(u); v[t] = 1; need(v.x);"},
  });
}

TEST(Uniformity, Functions) {
  const std::string functions = R"(
    fn first(a: u32, b: u32) -> u32 { return a; }
    fn which(a: u32) -> u32 { if a > 0 { return 1; } return 0; }
    fn put(p: P, a: u32) { *p = a; }
    fn put_early(p: P) { *p = own; if u > 0 { return; } *p = 0; }
    fn swap(p: P, q: P) { let a = *p; *p = *q; *q = a; }
    fn need_contents(p: P) { need(*p); }
    fn peek(p: ptr<storage, u32>) -> u32 { return *p; }
    fn share(p: ptr<workgroup, u32>) { _ = workgroupUniformLoad(p); })";
  expect_accepted({
      {"need(first(u, t));", functions},
      {"x = t; put(&x, u); need(x);", functions},
      {"var y = t; swap(&x, &y); need(y);", functions},
      {"need_contents(&x); need(peek(&ro[u])); share(&tile[u]);", functions},
  });
  expect_refused({
      {"need(first(t, u));", functions},
      {"need(which(t));", functions},
      {"put(&x, t); need(x);", functions},
      {"if t > 0 { put(&x, u); } need(x);", functions},
      {"put_early(&x); need(x);", functions},
      {"var y = t; swap(&x, &y); need(x);", functions},
      {"x = t; need_contents(&x);", functions},
      {"var a = array(t, t); put(&a[0], u); need(a[1]);", functions},
      {"var a = array(u, u); f(&a[t]);", "fn f(p: P) { *p = 1; need(*p); }"},
      {"need(peek(&ro[t]));", functions},
      {"share(&tile[t]);", functions},
      {"", "fn never_called() { need(own); }"},
  });
}

TEST(Uniformity, FiltersApplyToAllButBarriers) {
  expect_accepted({
      {"_ = subgroupShuffleUp(t, u) + subgroupShuffle(t, t);"},
      {"@diagnostic(off, subgroup_uniformity) if t > 0 { _ = subgroupAdd(t); }"},
      {"if t > 0 { f(); }",
       "@diagnostic(warning, subgroup_uniformity) fn f() { _ = subgroupAdd(1u); }"},
  });
  expect_refused({
      {"if t > 0 { _ = subgroupAdd(t); }"},
      {"_ = subgroupShuffleXor(u, t);"},
      {"@diagnostic(off, subgroup_uniformity) if t > 0 { sync(); }"},
      {"@diagnostic(off, subgroup_uniformity) if t > 0 { f(); }",
       "fn f() { _ = subgroupAdd(1u); }"},
      {"", "@fragment fn f(@location(0) a: f32) { if a > 0 { _ = dpdx(a); } }"},
  });
}

TEST(Uniformity, MessageGivesTheChain) {
  EXPECT_EQ(refusal_of(R"(fn sync() { workgroupBarrier(); }
fn sync_below(limit: u32) { if limit < 4 { sync(); } }
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
  sync_below(t + 1);
})"),
            R"(k.wgsl:1:13: 'workgroupBarrier' must be called in uniform control flow
  fn sync() { workgroupBarrier(); }
              ^^^^^^^^^^^^^^^^^^
k.wgsl:2:44: note: so 'sync' must be called in uniform control flow
  fn sync_below(limit: u32) { if limit < 4 { sync(); } }
                                             ^^^^^^
k.wgsl:2:32: note: control flow depends on this
  fn sync_below(limit: u32) { if limit < 4 { sync(); } }
                                 ^^^^^^^^^
k.wgsl:4:3: note: so 'limit' must be uniform in this call of 'sync_below'
    sync_below(t + 1);
    ^^^^^^^^^^^^^^^^^
k.wgsl:3:70: note: 't' is the builtin local_invocation_index, which differs between invocations
  @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
                                                                       ^)");
}

TEST(Uniformity, ThousandsOfVariablesAndBranches) {
  std::string declarations;
  std::string branches;
  for (int i = 1; i <= 4000; ++i) {
    declarations += fmt::format("var v{} = u;", i);
    branches += fmt::format("if u == {0} {{ v{0} = v{1}; break; }} v{0} = v{1};", i, i + 1);
  }
  const auto body = [&](const char* last) {
    return fmt::format("{} var v4001 = {}; loop {{ {} }} need(v1);", declarations, last, branches);
  };
  EXPECT_EQ(refusal_of(source_of({body("u")})), "");
  EXPECT_THAT(refusal_of(source_of({body("t")})), HasSubstr("uniform control flow"));
}

TEST(Aliasing, TwoWaysToMemoryThatIsWritten) {
  const std::string functions = R"(
    fn sum(p: P, q: P) -> u32 { return *p + *q; }
    fn copy(p: P, q: P) { *p = *q; }
    fn copy_back(p: P, q: P) { copy(q, p); }
    fn clear_first(p: P, q: P) { *p = 0; }
    fn add_own(p: ptr<private, u32>) -> u32 { return *p + own; }
    fn from_own(p: ptr<private, u32>) { *p = own; }
    fn clear(p: ptr<private, u32>) { *p = 0; }
    fn clear_own() { clear(&own); }
    fn take(p: ptr<private, u32>) -> u32 { clear_own(); return *p; }
    fn measure(p: ptr<storage, u32, read_write>) { *p = arrayLength(&rw); }
    fn bump(p: ptr<workgroup, atomic<u32>>) { atomicAdd(p, atomicLoad(&count)); })";
  expect_accepted({
      {"_ = sum(&x, &x) + add_own(&own);", functions},
      {"var y = u; copy(&x, &y);", functions},
      {"clear_first(&x, &x);", functions},
      {"measure(&rw[0]);", functions},
  });
  expect_refused(
      {
          {"copy(&x, &x);", functions},
          {"let p = &x; copy_back(p, &x);", functions},
          {"var a = array(u, u); copy(&a[0], &a[1]);", functions},
          {"from_own(&own);", functions},
          {"_ = take(&own);", functions},
          {"bump(&count);", functions},
          {"late(&x, &x);", "fn late(p: P, q: P) -> u32 { return *p; *q = 1; }"},
      },
      "aliased");
}

TEST(Aliasing, ManyGlobals) {
  Case example;
  for (int i = 0; i < 200; ++i) {
    example.body += fmt::format("f{0}(&g{0});", i);
    example.functions +=
        fmt::format("var<private> g{0}: u32; fn f{0}(p: ptr<private, u32>) {{ *p = g{1}; }}", i,
                    (i + 64) % 200);
  }
  expect_accepted({example});
  example.body += "f100(&g164);";
  expect_refused({example}, "a pointer into 'g164'");
}

TEST(Aliasing, MessageShowsBothUses) {
  EXPECT_EQ(
      refusal_of(R"(var<private> total: u32;
fn reset() { total = 0; }
fn take(p: ptr<private, u32>) -> u32 { reset(); return *p; }
@compute @workgroup_size(1) fn main() { _ = take(&total); })"),
      R"(k.wgsl:4:45: aliased pointer: 'take' is given a pointer into 'total', which it also writes by name
  @compute @workgroup_size(1) fn main() { _ = take(&total); }
                                              ^^^^^^^^^^^^
k.wgsl:3:9: note: 'take' reads through 'p'
  fn take(p: ptr<private, u32>) -> u32 { reset(); return *p; }
          ^
k.wgsl:2:14: note: this writes 'total'
  fn reset() { total = 0; }
               ^^^^^^^^^)");
}

}  // namespace
}  // namespace quire::wgsl
