// The front end, from WGSL to IR or to a message. None of it needs a device.

#include "ir/validate.hpp"
#include "support.hpp"
#include "wgsl/lower.hpp"

namespace quire::test {
namespace {

struct CheckedCase {
  std::string source;
  /// A part of the message.
  std::string words;
};
using CheckedCases = std::vector<CheckedCase>;

/// A kernel in which `b` is a read-write array of u32, and `i` is a u32 that differs by invocation.
std::string kernel_with(std::string_view body, std::string_view top = "") {
  return fmt::format(
      "{}\n@group(0) @binding(0) var<storage, read_write> b: array<u32>;\n"
      "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {{\n{}\n}}",
      top, body);
}

wgsl::Lowered lowered_from(const std::string& source, const wgsl::Options& options = {}) {
  wgsl::Lowered lowered = wgsl::lower(std::make_shared<ir::Source>(source, "k.wgsl"), options);
  ir::validate(lowered.module);
  return lowered;
}

std::string complaint_about(const std::string& source, const wgsl::Options& options = {}) {
  return error_of([&] { lowered_from(source, options); });
}

void expect_refusals(const CheckedCases& cases, const wgsl::Options& options = {}) {
  for (const auto& [source, words] : cases) {
    EXPECT_THAT(complaint_about(source, options), HasSubstr(words)) << source;
  }
}

/// The instructions of the entry point that compute or touch memory, in order.
std::string steps_of(const std::string& source) {
  const wgsl::Lowered lowered = lowered_from(source);
  std::string steps;
  ir::each_instruction(lowered.module.entry->body, [&](const ir::Instruction& instruction) {
    steps += fmt::format("{}{}", steps.empty() ? "" : " ", name_of(instruction.op));
  });
  return steps;
}

TEST(Checker, AcceptsValidSources) {
  for (const std::string& source : {
           kernel_with("let a = i32(i); b[0] = u32(a--1) + u32(a - -1) + u32(--a);"),
           kernel_with("let größe/* a /* nested */ comment */= 0x1p-2f; let 朝焼け = .5e1 + 1.;"),
           kernel_with(
               "let a = array<vec2<u32>,(1<<1)>(); b[0] = u32(i<a[1].x||i>2) + (b[u32(i<3)]>>1);"),
           kernel_with("let handle = u64(5); b[0] = handle.u64;", "struct u64 { u64: u32 }"),
           kernel_with("b[0] = later(c);",
                       "fn later(x: T) -> T { return x; } const c = 2; alias T = u32;"),
           kernel_with(
               "let b = b[0]; { let b = b + 1; } for (var i = i; i < 2; i++) { let i = 1; }"),
           kernel_with(
               "loop { let x = b[i]; if x > 1 { continue; } continuing { break if x == 0; } }"),
           kernel_with(
               "switch i { case 1, 2, { break; } case 3, default { } case 4: { return; } }"),
           kernel_with("return; b[0] = 1; loop { break; }"),
           kernel_with("var v = vec4(i); v.zx = v.xy; v.wzy.xy += vec2(1); v.yx[i] = 1; v.xy.y++;"),
           kernel_with("var m = modf(f32(i)); let p = &m; p.whole *= 2; (*p).fract = 0;"),
           kernel_with("b[0] = u32(false && 1 / 0 == 1) + u32(true || array(1)[3] == i);"),
           kernel_with(
               "b[0] = k + u[i];",
               "requires immediate_address_space, linear_indexing;"
               "var<immediate> k: u32; @group(1) @binding(0) var<uniform> u: array<u32, 4>;"),
           kernel_with(
               "let u = t; b[0] = u32(textureSampleLevel(u, s, vec2f(), 0, vec2(-8, 7)).x);",
               "@group(1) @binding(0) var t: texture_2d<f32>; @group(1) @binding(1) var s: "
               "sampler;"),
           kernel_with("f(&w);",
                       "override n = 4; var<workgroup> w: array<u32, n>;"
                       "fn f(p: ptr<workgroup, array<u32, n>>) { p[3] = 1; }"),
           kernel_with(
               "if i > 1 { @diagnostic(off, subgroup_uniformity) { b[0] = subgroupAdd(1u); } }",
               "enable subgroups;"),
           kernel_with("",
                       "@vertex fn v() -> @builtin(position) vec4f { return vec4f(); }"
                       "@fragment fn f(@location(0) x: f32) -> @location(0) f32 { discard; return "
                       "dpdx(x); }"),
       }) {
    EXPECT_EQ(complaint_about(source, {.strict = true}), "(no error)") << source;
    EXPECT_TRUE(lowered_from(source).warnings.empty()) << source;
  }
}

TEST(Checker, EvaluatesConstants) {
  for (const std::string_view claim :
       {"later.x * later[1] + (1u << later.z) == 36", "u32(ceil(log2(100.0))) == 7",
        "all(S(1, vec2(2, 3)).b.yx == vec2f(3, 2))", "S().b.y == 0",
        "all(mat2x2(1, 2, 3, 4) * vec2(5, 6) == vec2(23, 34))",
        "array(vec2(1, 2), vec2(3, 4.5))[1].y == 4.5",
        "all(vec4(later.zy, 1, 0).wzyx == vec4u(0, 1, 4, 2))", "0u - 1u == 4294967295",
        "frexp(8.0).exp == 4"}) {
    EXPECT_EQ(
        complaint_about(kernel_with(fmt::format("const_assert {};", claim),
                                    "const later = vec3u(8, 4, 2); struct S { a: u32, b: vec2f }")),
        "(no error)");
  }
}

TEST(Checker, PointsAtCharactersOfTheAuthorsLine) {
  EXPECT_EQ(
      complaint_about("\xef\xbb\xbf// é\r\nfn f() {\r\n\tlet é = 1u + 2.0f;\r\n}"),
      "k.wgsl:3:10: '+' cannot combine u32 and f32\n  \tlet é = 1u + 2.0f;\n  \t        ^^^^^^^^^");
  EXPECT_EQ(complaint_about("fn f() {"),
            "k.wgsl:1:9: expected '}', but the source ends here\n  fn f() {\n          ^");
  EXPECT_EQ(complaint_about("fn f() {\n  let a = 1\n  let b = 2;\n}"),
            "k.wgsl:2:12: expected ';'\n    let a = 1\n             ^");
  EXPECT_THAT(
      complaint_about("const c = cross(vec2f(), vec2f());"),
      AllOf(HasSubstr("'cross' does not take (vec2<f32>, vec2<f32>)"), HasSubstr("vec3<T>")));
}

TEST(Checker, RefusesBadSyntax) {
  expect_refusals({
      {"// \xf6\n", "not UTF-8"},
      {"/* /* */", "never closed"},
      {"const a = 1 # 2;", "no use for this character"},
      {"const a€ = 1;", "no use for this character"},
      {"const a = 012;", "malformed"},
      {"const a = 1e;", "malformed"},
      {"const a = 1.5u;", "malformed"},
      {"const __a = 1;", "cannot start with '__'"},
      {"const a = 1 & 2 | 3;", "parentheses to mix '&' with '|'"},
      {"const a = true && true || true;", "parentheses to mix '&&' with '||'"},
      {"const a = 1; enable f16;", "must come before every declaration"},
      {"fn f() { loop { continuing {} break; } }", "'continuing' must be the last statement"},
      {"fn f() { loop { break if true; } }", "'break if' must be the last statement"},
      {"enable magic;", "no extension 'magic'"},
      {"requires buffer_view;", "language extension 'buffer_view'"},
      {"diagnostic(loud, derivative_uniformity);", "'loud' is not a severity"},
  });
}

TEST(Checker, RefusesBadDeclarations) {
  expect_refusals({
      {"const a = b; const b = a;", "depends on itself"},
      {"fn f() { f(); }", "depends on itself"},
      {"fn f(a: u32) { let a = 1; }", "'a' is already declared, at k.wgsl:1:6"},
      {"var<private> v: vec3h;", "'vec3h' needs 'enable f16;'"},
      {"var<private> v = 1; const c = v;", "must be a constant"},
      {"override o = 1; const c = o;", "must be a constant"},
      {"override o = vec2(1);", "must be a scalar"},
      {"override o = 1; var<private> a: array<u32, o>;", "only a whole var<workgroup>"},
      {"alias A = array<u32, 0>;", "from 1 to 4294967295, not 0"},
      {"alias M = mat2x2<u32>;", "'mat2x2' cannot hold u32"},
      {"alias P = ptr<function, u32, read>;", "only storage takes an access mode"},
      {"alias T = texture_storage_2d<rgb8, write>;", "'rgb8' is not a texel format"},
      {"struct S { a: array<u32>, b: u32 }", "cannot hold array<u32> here"},
      {"struct S { @align(3) a: u32 }", "power of 2"},
      {"struct S { @align(4) a: vec4f }", "below the 16 bytes"},
      {"struct S { @size(2) a: u32 }", "below the 4 bytes"},
      {"var v: u32;", "without an address space"},
      {"var<uniform> v: u32;", "needs @group and @binding"},
      {"@group(0) @binding(0) var<uniform> v: bool;", "cannot be shared with the host"},
      {"var<private> v: atomic<u32>;", "must be in storage or workgroup memory"},
      {"var<immediate> v: array<u32, 2>;", "takes no arrays"},
      {"var<workgroup> v = 1;", "cannot have an initializer"},
      {"@fast fn f() {}", "no attribute @fast"},
      {"const_assert 1 > 2;", "const_assert is false"},
  });
}

TEST(Checker, RefusesBadExpressions) {
  for (const auto& [expression, words] : CheckedCases{
           {"nope", "unknown name 'nope'"},
           {"4294967296u", "does not fit in u32"},
           {"u32(-1)", "u32"},
           {"1 / 0", "zero"},
           {"&abs(i)", "this has no address"},
           {"*i", "u32 is not a pointer"},
           {"b", "array<u32> cannot be read or written as a whole"},
           {"b[-1]", "index -1 is out of range"},
           {"vec2(i)[2]", "index 2 is out of range for vec2<u32>"},
           {"b[1.0]", "must be an integer"},
           {"vec2(i).xz", "has no member 'xz'"},
           {"clamp(i, 1)", "'clamp' does not take (u32, integer)"},
           {"max(i, 1.0)", "'max' does not take (u32, float)"},
           {"bitcast<vec3<u64>>(vec3u(i))", "'bitcast<vec3<u64>>' does not take (vec3<u32>)"},
           {"vec3(1, 2)", "'vec3' does not take"},
           {"mat2x2f(vec2f(), 1, 2)", "'mat2x2f' does not take"},
           {"array<u32, 2>(i)", "'array<u32, 2>' does not take (u32)"},
           {"-i", "'-' does not take u32"},
           {"vec2(i) << i", "'<<' cannot combine"},
           {"i && true", "'&&' cannot combine u32 and bool"},
           {"workgroupBarrier()", "gives no value"},
           {"subgroupBroadcast(i, i)", "must be a constant"},
       }) {
    EXPECT_THAT(complaint_about(kernel_with("_ = " + expression + ";")), HasSubstr(words));
  }
}

TEST(Checker, KeepsLanesAndOffsetsInRange) {
  const std::string more =
      "@group(1) @binding(0) var t: texture_2d<f32>;"
      "@group(1) @binding(1) var s: sampler;";
  for (const char* call :
       {"quadBroadcast(i, 4)", "subgroupShuffle(i, -1)", "textureGather(4, t, s, vec2f())",
        "textureSampleLevel(t, s, vec2f(), 0, vec2(-8, 8))"}) {
    const std::string source =
        kernel_with(fmt::format("_ = {};", call), "enable subgroups;" + more);
    EXPECT_THAT(complaint_about(source, {.strict = true}), HasSubstr("must be from"));
  }
  EXPECT_THAT(complaint_about(kernel_with("_ = subgroupBroadcast(i, -2);")),
              HasSubstr("must be from"));
}

TEST(Checker, RefusesBadStatements) {
  expect_refusals({
      {kernel_with("i = 1;"), "cannot be assigned to"},
      {kernel_with("a = 1;", "@group(0) @binding(1) var<storage> a: u32;"), "'a' is read-only"},
      {kernel_with("var v = vec2(i); v.xx = v;"), "names a component twice"},
      {kernel_with("var v = vec2(i); let p = &v.x;"), "component of a vector"},
      {kernel_with("var x = 1.0; x++;"), "'++' needs an integer"},
      {kernel_with("if i {}"), "expected bool, found u32"},
      {kernel_with("sign(0.5);"), "must be used"},
      {kernel_with("f();", "@must_use fn f() -> u32 { return 1; }"), "must be used"},
      {kernel_with("f(&b[i]);", "fn f(p: ptr<storage, i32, read_write>) {}"),
       "expected ptr<storage, i32"},
      {kernel_with("_ = f();", "fn f() -> u32 { loop { break; } }"), "without returning"},
      {kernel_with("return 1;"), "returns nothing"},
      {kernel_with("break;"), "inside a loop or a switch"},
      {kernel_with("loop { continuing { return; } }"), "cannot leave a 'continuing' block"},
      {kernel_with("switch i { case 1 {} }"), "needs one 'default'"},
      {kernel_with("switch i { case 1, 2 - 1 {} default {} }"), "the case 1 is repeated"},
      {kernel_with("switch i { case 1i {} default {} }"), "expected u32, found i32"},
  });
}

TEST(Checker, RefusesBadEntryPoints) {
  expect_refusals({
      {"fn f() {}", "no @compute entry point"},
      {kernel_with("") + "@compute @workgroup_size(1) fn other() {}", "'main' and 'other'"},
      {"@compute fn main() {}", "needs @workgroup_size"},
      {"@compute @workgroup_size(1, 0) fn main() {}", "at least 1 on each axis"},
      {"@compute @workgroup_size(1) fn main(i: u32) {}", "needs @builtin"},
      {"@compute @workgroup_size(1) fn main(@builtin(position) p: vec4f) {}",
       "no builtin 'position'"},
      {"@compute @workgroup_size(1) fn main(@builtin(workgroup_id) w: u32) {}",
       "is vec3<u32>, not u32"},
      {kernel_with("") + "fn f() { main(0); }", "cannot be called"},
      {kernel_with("f();", "fn f() { discard; }"), "cannot use 'discard'"},
      {kernel_with("b[0] = c;", "@group(0) @binding(0) var<uniform> c: u32;"),
       "same group and binding"},
      {kernel_with("b[0] = j + k;", "var<immediate> j: u32; var<immediate> k: u32;"),
       "second var<immediate>"},
  });
}

TEST(Checker, HasExtensionsUnlessStrict) {
  for (const std::string& source :
       {kernel_with("b[u64(i)] = u32(1.5lf * f64(i));"), kernel_with("_ = 1li;"),
        kernel_with("subgroupBarrier();"),
        kernel_with("atomicAdd(&w, 0.5);", "var<workgroup> w: atomic<f32>;")}) {
    EXPECT_TRUE(lowered_from(source).warnings.empty()) << source;
    EXPECT_THAT(complaint_about(source, {.strict = true}), HasSubstr("which 'strict' turns off"));
  }
}

TEST(Checker, WarnsOnceOfWhatStrictRefuses) {
  for (const auto& [source, cause] : CheckedCases{
           {kernel_with("if i > 1 { workgroupBarrier(); workgroupBarrier(); }"),
            "non-uniform barrier"},
           {kernel_with("if i > 1 { b[0] = subgroupAdd(i); }", "enable subgroups;"),
            "non-uniform call"},
           {kernel_with(
                "var x = 1; f(&x, &x);",
                "alias P = ptr<function, i32>; fn f(p: P, q: P) { _ = *p; return; *q = 1; }"),
            "aliased pointers"},
           {kernel_with("b[0] = subgroupAdd(i) + subgroupMax(i);"), "missing enable"},
           {kernel_with("b[0] = i / 0u + (i << 32);"), "undefined constant"},
           {kernel_with("let infinity = bitcast<f32>(0x7f800000u);"), "undefined constant"},
           {kernel_with("const four = pow(-2.0, 2.0); const_assert four == 4;"),
            "undefined constant"},
           {kernel_with("b[0] = mask;", "override bits = 32u; override mask = (1u << bits) - 1u;"),
            "undefined constant"},
           {kernel_with("const_assert (1u << 32u) - 1u == 0xffffffff && 1i << 31u < 0;"),
            "undefined constant"},
           {kernel_with("if n > 0 { b[n - 1] = 1; }", "override n = 0;"), "undefined constant"},
           {kernel_with("_ = subgroupBallot(); _ = subgroupShuffle(i, 200);", "enable subgroups;"),
            "builtin argument"},
           {kernel_with("subgroupAdd(i);", "enable subgroups;"), "unused result"},
           {kernel_with("loop { b[0]++; }"), "endless loop"},
           {kernel_with("", "@id(1) @id(1) override o = 1; @group(1) var<private> p: u32;"),
            "attribute"},
           {kernel_with("let target = &b[0];"), "reserved name"},
           {kernel_with("_ = uniform;", "@group(1) @binding(0) var<uniform> uniform: u32;"),
            "reserved name"},
           {kernel_with("loop { continuing { break if true; }; }"), "punctuation"},
           {kernel_with("let c = w; w = array<u32, n>();",
                        "override n = 4; var<workgroup> w: array<u32, n>;"),
            "override-sized array"},
           {kernel_with(
                "b[0] = atomicLoad(&s.n) + s.m;",
                "struct S { n: atomic<u32>, m: u32 } @group(1) @binding(0) var<storage> s: S;"),
            "read-only atomic"},
           {kernel_with("let v = vec2f(i);"), "conversion"},
           {kernel_with("const lowest = bitcast<f32>(0xff7fffff); const_assert lowest < -3e38;"),
            "conversion"},
           {kernel_with("loop { if b[0] > 0 { continue; } let x = b[1]; var y = x; continuing { "
                        "break if x > y; } }"),
            "skipped declaration"},
           {kernel_with("", "fn never_called() { break; }"), "unused code"},
       }) {
    SCOPED_TRACE(source);
    const std::vector warnings = lowered_from(source).warnings;
    ASSERT_EQ(warnings.size(), 1U);
    EXPECT_EQ(warnings[0].cause, cause);
    EXPECT_EQ(complaint_about(source, {.strict = true}), warnings[0].text);
  }
}

TEST(Checker, TakesFilesAndNumbersAsPeopleWriteThemUnlessStrict) {
  const std::string marked = "\xef\xbb\xbf" + kernel_with("");
  EXPECT_TRUE(lowered_from(marked).warnings.empty());
  EXPECT_THAT(complaint_about(marked, {.strict = true}), HasSubstr("byte order mark"));
  for (const char* body : {"let most: f32 = 3.4028235e38;", "_ = f32(-3.4028235e38);",
                           "const_assert bitcast<u32>(-1) == 0xffffffff;"}) {
    EXPECT_EQ(lowered_from(kernel_with(body)).warnings.size(), 1U);
    EXPECT_THAT(complaint_about(kernel_with(body), {.strict = true}), HasSubstr("does not fit"));
  }
}

TEST(Checker, RefusesANonUniformBarrierWhereTheDeviceWould) {
  expect_refusals({{kernel_with("if i > 1 { workgroupBarrier(); }"), "uniform"}},
                  {.needs_uniformity = true});
}

TEST(Checker, GivesTheWarningsOfTheSpecification) {
  for (const auto& [source, cause] :
       CheckedCases{{kernel_with("", "diagnostic(off, nonsense); diagnostic(off, some.vendor);"),
                     "unknown diagnostic rule"},
                    {kernel_with("if i > 1 { _ = subgroupAdd(i); }",
                                 "enable subgroups; diagnostic(warning, subgroup_uniformity);"),
                     "filtered uniformity"}}) {
    EXPECT_THAT(lowered_from(source, {.strict = true}).warnings,
                testing::ElementsAre(testing::Field(&wgsl::Warning::cause, cause)));
  }
}

TEST(Checker, TakesOverrides) {
  const std::string top = "@id(7) override n: u32; override m = 12 / n; override on = false;";
  const std::string source = kernel_with("b[0] = m;", top);
  EXPECT_EQ(lowered_from(source, {.overrides = {{"7", 4}}}).reflection.overrides.at(1).value, 3);
  EXPECT_EQ(lowered_from(source, {.overrides = {{"m", 5}}}).entry_point.overrides,
            std::vector<std::string>{"m"});
  EXPECT_EQ(complaint_about(kernel_with("", top)), "(no error)");
  EXPECT_FALSE(reflect(source).overrides.at(1).value);
  for (const auto& [overrides, words] :
       std::vector<std::pair<std::map<std::string, double>, std::string>>{
           {{}, "'n' has no default"},
           {{{"n", 0}}, "zero"},
           {{{"n", 1.5}}, "the override 'n' is u32, which cannot hold 1.5"},
           {{{"n", -1}}, "cannot hold -1"},
           {{{"n", 1}, {"on", 2}}, "cannot hold 2"},
           {{{"n", 1}, {"7", 1}}, "both by name and by id"},
           {{{"x", 1}}, "no override 'x'; it has 'n', 'm' and 'on'"}}) {
    EXPECT_THAT(complaint_about(source, {.overrides = overrides}), HasSubstr(words));
  }
  const std::string extremes = kernel_with("", "override s = 0i; override u = 0u;");
  EXPECT_EQ(complaint_about(extremes, {.overrides = {{"s", -2147483648.0}, {"u", 4294967295.0}}}),
            "(no error)");
}

TEST(Checker, LowersInTheOrderOfEvaluation) {
  EXPECT_EQ(steps_of(kernel_with("b[i] += f();", "fn f() -> u32 { return 1; }")),
            "element load call + store");
  EXPECT_EQ(steps_of(kernel_with("let z = 0u; b[0] = 1u / z + 2 * 3;")), "let element / + store");
  EXPECT_EQ(
      steps_of(kernel_with("_ = s.v.x; _ = s.v.xy;", "struct S { v: vec3f } var<private> s: S;")),
      "member element load member load swizzle");
  EXPECT_EQ(steps_of(kernel_with("var v: vec3u; v.zx = vec2(i);")),
            "var construct element element load element construct store");
  EXPECT_EQ(steps_of(kernel_with("for (var k = 0u; k < i; k++) { continue; b[0] = 1; }")),
            "var loop load < if break continue load + store");
}

TEST(Checker, BindsWhatIsNamedEvenIfItIsNotReached) {
  const wgsl::Lowered lowered = lowered_from(
      kernel_with("return; b[0] = k + late;",
                  "var<immediate> k: u32; @group(2) @binding(0) var<uniform> late: u32;"
                  "@group(1) @binding(0) var<uniform> unused: u32;"));
  EXPECT_EQ(lowered.entry_point.resources, (std::vector<std::string>{"b", "late", "k"}));
  EXPECT_EQ(lowered.module.bindings.at(2)->name, "k");
  EXPECT_EQ(lowered.module.bindings.at(2)->index(), 2U);
  EXPECT_EQ(lowered.reflection.resources.back().kind, Resource::Kind::uniform);
}

TEST(Reflection, GivesTheLayout) {
  const Reflection reflection = reflect(R"(
    struct E { a: f32, v: vec3f, @size(16) n: atomic<u32>, m: mat3x2f, @align(32) t: array<vec3u, 2> }
    struct B { count: u32, e: array<E> }
    @id(7) override w = 4u;
    override h: u32;
    @group(1) @binding(0) var<storage, read_write> late: B;
    @group(0) @binding(3) var<uniform> early: vec2f;
    var<workgroup> shared_words: array<u32, w * 3>;
    @compute @workgroup_size(w, 2, h) fn main() { late.count = shared_words[0]; })");
  const Resource& late = reflection.resources.at(1);
  EXPECT_EQ(late.header_bytes, 32U);
  EXPECT_EQ(describe(*late.array), R"(array<E>: stride 128
  offset  bytes  member
       0      4  a: f32
      16     12  v: vec3<f32>
      28      4  n: atomic<u32>
      48     24  m: mat3x2<f32>
      96     32  t: array<vec3<u32>, 2>)");
  const EntryPoint& entry = reflection.entry_points.at(0);
  EXPECT_EQ(entry.workgroup_size, (std::array{4U, 2U, 0U}));
  EXPECT_EQ(entry.workgroup_bytes, 48U);
  EXPECT_EQ(entry.resources, std::vector<std::string>{"late"});
  EXPECT_EQ(reflection.overrides.at(0).id, 7U);
}

}  // namespace
}  // namespace quire::test
