// On Vulkan, nothing but the analysis of bounds keeps an index that has lost its clamp in range.

#include "analysis/bounds.hpp"

#include "interpreter.hpp"
#include "shaders.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using analysis::Interval;

/// Integer code of every shape that the analysis knows, and some that it does not.
class RandomIntegerKernel {
 public:
  explicit RandomIntegerKernel(u32 seed) : random_(seed) {}

  std::string source() {
    std::string text =
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;\n"
        "@group(0) @binding(1) var<storage> input: array<u32>;\n"
        "var<workgroup> tile: array<u32, 16>;\n"
        "fn bump(p: ptr<function, u32>) { *p += 5; }\n";
    for (; helpers_ < 2; ++helpers_) {
      text += fmt::format("fn f{}(t: u32, x: i32) -> u32 {{ let id = vec2(t, 2);\n", helpers_);
      text += body(pick(2) * 3, "return a;");
      text += "return " + word(2) + "; }\n";
    }
    return text +
           "@compute @workgroup_size(4, 3) fn main(@builtin(local_invocation_index) t: u32,"
           "@builtin(local_invocation_id) id: vec3u) { let x = i32(id.x) - 1;\n" +
           body(7, "return;") + "}";
  }

 private:
  u32 pick(std::size_t count) { return static_cast<u32>(random_() % count); }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[pick(choices.size())];
  }

  /// Fills each `U`, `I` and `B` with an expression of u32, i32 or bool, and each `S` with
  /// statements. `#` is a small number, and `?` a comparison.
  std::string fill(std::string_view form, u32 depth) {
    std::string text;
    for (std::size_t i = 0; i < form.size(); ++i) {
      const bool is_in_name = i + 1 < form.size() && std::islower(form[i + 1]) != 0;
      switch (is_in_name && form[i] != '#' ? ' ' : form[i]) {
        case 'U': text += word(depth); break;
        case 'I': text += integer(depth); break;
        case 'B': text += condition(depth); break;
        case 'S': text += statements(1 + pick(3)); break;
        case '#': text += one_of({"1", "2", "3", "4", "7", "15", "16", "31"}); break;
        case '?': text += one_of({"<", "<", "<=", ">", ">=", "==", "!="}); break;
        default: text += form[i];
      }
    }
    return text;
  }

  std::string word(u32 depth) {
    if (depth == 0 || pick(4) == 0)
      return one_of({"a", "a", "b", "b", "t", "id.x", "v.x", "v.y", "few", "huge", "input[b]"});
    std::string form = one_of({"(U + U)",
                               "(U + #)",
                               "(U - U)",
                               "(U - #)",
                               "(U * U)",
                               "(U * #)",
                               "(U / U)",
                               "(U / #)",
                               "(U % U)",
                               "(U % #)",
                               "(U & U)",
                               "(U & #)",
                               "(U | U)",
                               "(U ^ U)",
                               "(U << U)",
                               "(U >> U)",
                               "(U >> #)",
                               "(~U)",
                               "min(U, U)",
                               "min(U, #)",
                               "max(U, U)",
                               "clamp(U, U, U)",
                               "u32(I)",
                               "u32(B)",
                               "bitcast<u32>(I)",
                               "select(U, U, B)",
                               "tile[U]",
                               "tile[I]",
                               "v[U]",
                               "countOneBits(U)",
                               "firstTrailingBit(U)",
                               "firstLeadingBit(U)",
                               "(v.yx * U + id.xy).y",
                               "select(v, vec2(U), v < vec2(U, U)).y",
                               "(v / vec2(U, #u)).x",
                               "call"});
    if (form == "call") form = helpers_ == 0 ? "t" : fmt::format("f{}(U, I)", pick(helpers_));
    return fill(form, depth - 1);
  }

  std::string integer(u32 depth) {
    if (depth == 0 || pick(4) == 0) return one_of({"c", "c", "c", "x", "below", "edge"});
    return fill(
        one_of({"(I + I)",           "(I - I)",   "(I - #)",         "(I * I)", "(I / I)",
                "(I % I)",           "(I % #)",   "(I & I)",         "(I | I)", "(I ^ I)",
                "(I << U)",          "(I >> U)",  "(- I)",           "(~I)",    "abs(I)",
                "min(I, I)",         "max(I, I)", "clamp(I, -#, #)", "i32(U)",  "select(I, I, B)",
                "firstLeadingBit(I)"}),
        depth - 1);
  }

  std::string condition(u32 depth) {
    if (depth == 0) return fill(one_of({"(U ? #)", "(I ? #)", "(I ? -#)", "(U ? U)", "flag"}), 0);
    return fill(one_of({"B", "B", "(U ? U)", "(I ? I)", "(B && B)", "(B || B)", "(!B)", "bool(U)",
                        "(B && input[tile[U]] > 1 && B)", "(B || input[tile[U]] > 1 || B)",
                        "all(v ? vec2(U, U))", "any(v ? vec2(#u))"}),
                depth - 1);
  }

  std::string loop() {
    ++loops_;
    const std::string text = fill(
        one_of({"for (var a = U; a ? #; a += #) { S }", "for (var a = 0u; a < U; a++) { S }",
                "for (var b = #u; b > 0; b >>= 1) { S }", "for (var c = -#; c <= #; c++) { S }",
                "for (var c = I; c ? I; c -= #) { S }", "for (var b = 1u; b < #; b *= 2) { S }",
                "for (var a = 0u; a != #; a++) { S }", "while B { S }",
                "for (var b = 0u; b < few * 9; b++) { if B { data[b] = input[tile[U]]; } }",
                "loop { S continuing { a++; break if a ? #; } }",
                "loop { let old = b; { S } continuing { b = U; break if old ? #; } }"}),
        1);
    --loops_;
    return text;
  }

  std::string statements(u32 count) {
    std::string text;
    for (++nesting_; count > 0; --count) {
      const u32 kind = pick(nesting_ > 3 ? 6 : 10);
      if (kind < 5) {
        text += fill(one_of({"a = U;", "b = U;", "c = I;", "a += #;", "c -= #;", "b = a;", "a = #;",
                             "v.x = U;", "v[U] = U;", "v = v.yx;", "flag = B;", "bump(&a);",
                             "bump(&b);", "tile[U] = U;", "tile[I] = a;", "data[b] = u32(c);"}),
                     2);
      } else if (kind == 5) {
        text += fill("if B { ", 2);
        text += (loops_ > 0 ? one_of({"break;", "continue;", return_}) : return_) + " }";
      } else if (kind < 8) {
        text +=
            fill(one_of({"if B { S }", "if B { S } else { S }",
                         "{ let old = a; { S } if old ? # { S } }",
                         "switch U { case 0, 3 { S } case 1 { if B { break; } S } default {} }"}),
                 2);
      } else {
        text += loop();
      }
      text += '\n';
    }
    --nesting_;
    return text;
  }

  std::string body(u32 count, std::string jump) {
    return_ = std::move(jump);
    const std::string start = fill("let few = #u; let below = -#; var b = #u;", 0);
    return start + "let huge = " + one_of({"0xffffffffu", "0x80000000u", "0x7ffffffeu"}) +
           "; let edge = " + one_of({"i32(-2147483648)", "2147483647i", "0i"}) +
           "; var a = t; var c = x; var v = id.xy; var flag = t < 5;\n" + statements(count);
  }

  std::mt19937 random_;
  u32 helpers_ = 0;
  u32 loops_ = 0;
  u32 nesting_ = 0;
  std::string return_;
};

struct BoundsTally {
  u64 operands = 0;
  u64 bounded = 0;
  std::string fault;
};

/// Runs a module, and looks for an operand outside its interval, or one that needed a guard.
void check_runs(const ir::Module& module, u32 seed, BoundsTally& tally) {
  const analysis::Bounds bounds(module, [](const ir::Instruction&) { return true; });
  Interpreter interpreter(module, seed);
  const auto watch = [&](const ir::Instruction& one) {
    const auto require = [&](bool holds, std::string_view what, i64 number) {
      if (holds || !tally.fault.empty()) return;
      tally.fault =
          fmt::format("{} {} of '{}' at byte {}", what, number, name_of(one.op), one.span.begin);
    };
    const analysis::Bounds::Operands intervals = bounds.operands_of(one);
    for (std::size_t i = 0; i < std::min(one.operands.size(), intervals.size()); ++i) {
      const ir::Type& type = *one.operands[i]->type;
      if (!analysis::has_intervals(type.scalar)) continue;
      for (u32 lane = 0; type.is_plain() && lane < type.count; ++lane) {
        const i64 number = interpreter.lane_of(one.operands[i], lane);
        require(intervals[i].has(number), "operand", number);
        require(intervals[i] != Interval{}, "unreachable operand", number);
        ++tally.operands;
        tally.bounded += analysis::any_of_type(type.scalar).is_within(intervals[i]) ? 0 : 1;
        if (i == 0) continue;
        const ir::Type* whole = one.operands[0]->type;
        if (whole->is_pointer()) whole = whole->element;
        if (one.is(ir::Op::element) && !whole->runtime_sized)
          require(number >= 0 && number < whole->count, "index", number);
        if (one.is(ir::Op::shift_left) || one.is(ir::Op::shift_right))
          require(number < 32, "shift", number);
        if (one.is(ir::Op::divide) || one.is(ir::Op::remainder))
          require(number != 0, "divisor", number);
      }
    }
  };
  for (u32 run = 0; run < 12; ++run) interpreter.run(watch);
}

TEST(Bounds, RandomKernelsStayInTheirIntervalsAndKeepTheGuardsTheyNeed) {
  const u32 kernels = setting("QUIRE_BOUNDS_KERNELS", 200);
  BoundsTally tally;
  for (u32 seed = 0; seed < kernels; ++seed) {
    const std::string source = RandomIntegerKernel(seed).source();
    const auto observe = [&](std::string_view pass, const ir::Module& module) {
      if (pass != "clamp_indices" && pass != "remove_needless_guards") return;
      ir::validate(module);
      check_runs(module, seed, tally);
    };
    const compile::Program program(source, {}, ample_device(Dialect::spirv), observe);
    std::ignore = program.text(shape_for(program, seed % 4 == 0 ? "merged" : ""));
    ASSERT_EQ(tally.fault, "") << source;
  }
  EXPECT_GT(tally.bounded, tally.operands / 2);
}

/// The guards that are left in a kernel whose workgroup is 16 by 16.
std::size_t guards_left(const std::string& body, const std::string& more = "") {
  const std::string source = fmt::format(
      "@group(0) @binding(0) var<storage, read_write> b: array<u32>;"
      "@group(0) @binding(1) var<uniform> rows: array<vec4u, 16>;"
      "var<workgroup> w: array<u32, 256>; {}"
      "@compute @workgroup_size(16, 16) fn main(@builtin(local_invocation_index) t: u32,"
      "@builtin(local_invocation_id) id: vec3u) {{ let n = b[0]; {} }}",
      more, body);
  const compile::Program program = validated_program(source, {}, Dialect::tint);
  const std::string text = program.text(shape_for(program, ""));
  std::size_t count = 0;
  for (const char* guard :
       {"min(", "= index_or_past(", "[index_or_past(", "fn divide", "fn remainder", "& 31u"}) {
    for (auto at = text.find(guard); at != std::string::npos; at = text.find(guard, at + 1))
      ++count;
  }
  return count;
}

TEST(Bounds, UsualFormsLoseTheirGuards) {
  for (const char* body : {
           "w[id.y * 16 + id.x] = rows[id.x][t % 4];",
           "let p = vec2i(id.xy) * 2 + 1; w[p.x + p.y] = 1;",
           "w[n & 255] = w[n % 256] + w[n >> 24] + w[t ^ 16] + w[select(0, n, n < 256)];",
           "var k = t; w[k] = 1;",
           "for (var e = id.x; e < 256; e += 16) { w[e] = 1; }",
           "for (var d = -2; d <= 2; d++) { w[i32(id.x) + 2 + d] = 1; }",
           "for (var i = 255; i >= 0; i--) { w[i] = 1; }",
           "for (var i = 0; i != 256; i++) { w[i] = 1; }",
           "var i = 0; loop { w[i] = 1; continuing { i++; break if i >= 256; } }",
           "for (var s = 128u; s > 0; s >>= 1) { if t < s { w[t] += w[t + s]; } }",
           "for (var s = 1u; s < 256; s *= 2) { w[s] = n / s; }",
           "var best = 0; for (var k = 0; k < 9; k++) { if b[k] > n { best = k; } } w[best] = 1;",
           "if n >= 256 { return; } w[n] = 1;",
           "for (var i = 0u; i < n; i++) { if i > 255 { continue; } w[i] = 1; }",
           "if n < 256 && b[w[n]] > 0 { w[n] = 1; }",
           "if any(id.xy >= vec2(8)) { return; } w[id.y * 32 + id.x * 4] = 1;",
           "w[spread(id.x)] = w[spread(t / 2) + 100] + fetch(t) + fetch(3);",
           "if n != 0 { b[1] = t / n + t % n + (n << id.x) + u32(i32(t) % 3); }",
       }) {
    EXPECT_EQ(guards_left(body,
                          "fn spread(i: u32) -> u32 { return i + i / 32; }"
                          "fn fetch(i: u32) -> u32 { return w[i]; }"),
              0)
        << body;
  }
}

TEST(Bounds, NearMissesKeepTheirGuards) {
  for (const char* body : {
           "w[t + 1] = 1;",
           "w[t - 1] = 1;",
           "w[i32(n) % 256 + 255] = 1; ",
           "b[1] = rows[t].x;",
           "if n + 1 < 256 { w[n] = 1; }",
           "if i32(n) < 256 { w[n] = 1; }",
           "for (var i = 0; i <= 256; i++) { w[i] = 1; }",
           "for (var i = 0; i != 255; i += 2) { w[i] = 1; }",
           "var k = n; if k < 256 { k++; w[k] = 1; }",
           "var k = 0u; while k < 256 { bump(&k); w[k] = 1; }",
           "b[1] = n / t;",
           "b[1] = n << (id.x + 17);",
       }) {
    EXPECT_GT(guards_left(body, "fn bump(p: ptr<function, u32>) { *p += 1; }"), 0) << body;
  }
}

}  // namespace
}  // namespace quire::test
