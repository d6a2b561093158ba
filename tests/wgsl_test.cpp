#include "rewrite/program.hpp"
#include "support.hpp"
#include "syntax/parser.hpp"
#include "syntax/semantics.hpp"

namespace quire::test {
namespace {

std::string reprint(std::string_view expression) {
  return syntax::print(syntax::parse_expression(expression));
}

std::string value_of(const std::string& expression) {
  syntax::Module module = syntax::parse(std::make_shared<syntax::Source>(
      "const v = " + expression + "; const later = vec3u(8, 4, 2); struct S { a: u32, b: vec2f }",
      "k"));
  syntax::resolve(module);
  const auto& value = module.decls[0].symbol->value;
  return value ? spell(*value) : "unknown";
}

std::string complaint(const std::string& source) {
  return error_of([&] {
    std::ignore =
        rewrite::Program(std::make_shared<syntax::Source>(source, "k.wgsl"), "", {}, {}).portable();
  });
}

TEST(Parser, TellsTemplatesFromComparisons) {
  EXPECT_EQ(reprint("array<vec2<f32>,(1<2)>()"), "array<vec2<f32>, (1 < 2)>()");
  EXPECT_EQ(reprint("a<b||c>d"), "(a < b) || (c > d)");
  EXPECT_EQ(reprint("f((a<b),(c>d))"), "f((a < b), (c > d))");
  EXPECT_EQ(reprint("a[b<c]>>d"), "a[b < c] >> d");
}

TEST(Parser, KeepsTheMeaningOfParentheses) {
  EXPECT_EQ(reprint("(a-b)-(c-d)*(e/f)"), "a - b - (c - d) * (e / f)");
  EXPECT_EQ(reprint("-(-(*p).x)"), "-(-(*p).x)");
  EXPECT_EQ(reprint("größe/* a /* nested */ comment */+0x1p-2f"), "größe + 0x1p-2f");
}

TEST(Constants, AreEvaluated) {
  EXPECT_EQ(value_of("later.x * later[1] + (1u << later.z)"), "36u");
  EXPECT_EQ(value_of("u32(ceil(log2(100.0)))"), "7u");
  EXPECT_EQ(value_of("select(1, 2, all(later > vec3(1)))"), "2");
  EXPECT_EQ(value_of("S(1, vec2(2, 3)).b.yx"), "vec2(3.f, 2.f)");
  EXPECT_EQ(value_of("bitcast<u32>(1.0f)"), "1065353216u");
  EXPECT_EQ(value_of("mat2x2(1, 2, 3, 4) * vec2(5, 6)"), "vec2(23., 34.)");
  EXPECT_EQ(value_of("vec2(5, 6) * mat2x2(1, 2, 3, 4)"), "vec2(17., 39.)");
  EXPECT_EQ(value_of("0u - 1u"), "4294967295u");
  EXPECT_EQ(value_of("1 / 0"), "unknown");
}

TEST(Reflection, GivesTheLayout) {
  const Reflection reflection = reflect(R"(
    struct E { a: f32, v: vec3f, @size(16) n: atomic<u32>, m: mat3x2f, @align(32) t: array<vec3u, 2> }
    struct B { count: u32, e: array<E> }
    @id(7) override w = 4u;
    @group(1) @binding(0) var<storage, read_write> late: B;
    @group(0) @binding(3) var<uniform> early: vec2f;
    var<workgroup> shared_words: array<u32, w * 3>;
    @compute @workgroup_size(w, 2) fn main() { late.count = shared_words[0]; })");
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
  EXPECT_EQ(entry.workgroup_size, (std::array{4U, 2U, 1U}));
  EXPECT_EQ(entry.workgroup_bytes, 48U);
  EXPECT_EQ(entry.resources, std::vector<std::string>{"late"});
  EXPECT_EQ(reflection.overrides.at(0).id, 7U);
}

TEST(Diagnostics, PointAtCharactersOfTheAuthorsLine) {
  EXPECT_EQ(
      complaint("\xef\xbb\xbf// é\r\nfn f() {\r\n\tlet é = 1u + 2.0f;\r\n}"),
      "k.wgsl:3:10: '+' cannot combine u32 and f32\n  \tlet é = 1u + 2.0f;\n  \t        ^^^^^^^^^");
  EXPECT_EQ(complaint("fn f() {"),
            "k.wgsl:1:9: expected '}', but the source ends here\n  fn f() {\n          ^");
}

TEST(Diagnostics, NameTheMistake) {
  for (const auto& [source, words] : std::vector<std::pair<std::string, std::string>>{
           {"// \xf6\n", "not UTF-8"},
           {std::string("f\0n\0", 4), "not UTF-8"},
           {"/* /* */", "never closed"},
           {"const a = b; const b = a;", "depends on itself"},
           {"fn f() { f(); }", "depends on itself"},
           {"fn f(p: array<u32, f(1)>) -> u32 { return 1; }", "only in a function's body"},
           {"fn f() { sign(0.5); }", "must be used"},
           {"var<private> v: vec3h;", "'vec3h' needs 'enable f16;'"},
           {"var<private> v = 1; const c = v;", "must be a constant"},
           {"@compute @workgroup_size(1) fn main(@builtin(position) p: vec4f) {}",
            "no builtin 'position'"},
           {a_to_b("b[i] = 1 & 2 | 3;"), "parentheses to mix '&' with '|'"},
           {a_to_b("a[i] = 1;"), "'a' is read-only"},
           {a_to_b("b[-1] = 1;"), "index -1 is out of range"},
           {a_to_b("b[1.0] = 1;"), "must be an integer"},
           {a_to_b("b[i] = 4294967296u;"), "too large"},
           {a_to_b("b[i] = nope;"), "unknown name 'nope'"},
           {a_to_b("b[i] = f(&b[i]);") +
                "fn f(p: ptr<storage, i32, read_write>) -> u32 { return 0; }",
            "expected ptr<storage, i32"},
           {a_to_b("b[i] = f();") + "fn f() -> u32 { loop { break; } }", "without returning"},
           {a_to_b("b[i] = n;") + "override n: u32;", "'n' has no default"},
           {a_to_b("b[i] = w[0];") + "var<workgroup> w: array<u32, 5000>;",
            "20000 bytes of workgroup memory"},
           {a_to_b("", "u32", 300), "300 x 1 x 1"},
           {a_to_b("b[i] = textureDimensions(t).x;") +
                "@group(1) @binding(0) var t: texture_2d<f32>;",
            "'t', a texture_2d<f32>"},
           {a_to_b("b[i] = u32(countLeadingZeros(u64(i)));"), "no 64-bit form"},
           {a_to_b("b[i] = u32(exp(f64(i)));"), "no 64-bit form"},
           {a_to_b("") + "@compute @workgroup_size(1) fn other() {}", "'main' and 'other'"}}) {
    EXPECT_THAT(complaint(source), HasSubstr(words)) << source;
  }
}

// Each of these made naga abort, or the driver refuse a shader and so lose the device.
TEST(Diagnostics, RefuseWhatNagaWouldNotSurvive) {
  for (const auto& [expression, words] : std::vector<std::pair<std::string, std::string>>{
           {"sign(i)", "'sign' does not take (u32)"},
           {"select(vec2(1), vec2(2), array(0u, 1u))", "'select' does not take"},
           {"bitcast<vec3<u64>>(vec3u(i))", "'bitcast<vec3<u64>>' does not take (vec3<u32>)"},
           {"bitcast<f32>(frexp(f64(i)).exp)", "no 64-bit form"},
           {"asin(vec3(0.5lf))", "no 64-bit form"},
           {"acos(bitcast<vec2f>(3lu))", "cannot be split or joined"},
           {"bitcast<u64>(vec2(i))", "cannot be split or joined"},
           {"firstLeadingBit(5li)", "no 64-bit form"},
           {"clamp(1h, 1h % 0h, 0h)", "f16 constant is out of range"},
           {"u32(65504h * 2h)", "f16 constant is out of range"},
           {"vec3<u64>(vec3h(vec3(18446744073709551615lu)))", "f16 constant is out of range"}}) {
    EXPECT_THAT(complaint("enable f16;" + a_to_b("_ = " + expression + ";")), HasSubstr(words));
  }
}

TEST(Diagnostics, CheckArgumentsAndOperands) {
  for (const auto& [expression, words] : std::vector<std::pair<std::string, std::string>>{
           {"&abs(i)", "this has no address"},
           {"&(&i).x", "this has no address"},
           {"a", "array<u32> cannot be read or written as a whole"},
           {"clamp(i, 1)", "'clamp' does not take (u32, integer)"},
           {"max(i, 1.0)", "'max' does not take (u32, float)"},
           {"cross(vec2f(), vec2f())", "'cross' does not take"},
           {"vec3(1, 2)", "'vec3' does not take"},
           {"mat2x2f(vec2f(), 1, 2)", "'mat2x2f' does not take"},
           {"array<u32, 2>(i)", "'array<u32, 2>' does not take (u32)"},
           {"-i", "'-' does not take u32"},
           {"vec2(i) << i", "'<<' cannot combine"},
           {"true + true", "'+' cannot combine"}}) {
    EXPECT_THAT(complaint(a_to_b("_ = " + expression + ";")), HasSubstr(words));
  }
  EXPECT_EQ(complaint(a_to_b("_ = (-9223372036854775807 - 1) < f32(i);")), "(no error)");
}

TEST(Half, RoundsToNearestEven) {
  for (u32 bits = 0; bits <= 0x7c00; ++bits) {
    const auto half = std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    ASSERT_EQ(Half(static_cast<float>(half)), half);
  }
  EXPECT_EQ(static_cast<float>(Half(2049)), 2048);
  EXPECT_EQ(static_cast<float>(Half(-2051)), -2052);
}

}  // namespace
}  // namespace quire::test
