// Race-free kernels that index an array in every form that the ranges know, with values that sit on
// the edges of those forms.
#pragma once

#include <array>
#include <bit>
#include <random>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include "support/numbers.hpp"

namespace quire::test {

/// It binds `a` and `at` to read, `b` to write, and the uniform `p`. Each invocation sums what it
/// reads of `a` into an element of `b` that is its own.
class RandomIndex {
 public:
  using Words = std::vector<u32>;

  /// Without `aggregates` it has no floats, and no arrays or structs as values, which the
  /// interpreter lacks.
  RandomIndex(u32 seed, bool aggregates)
      : random_(seed), aggregates_(aggregates), tame_(pick(2) == 0) {
    const u32 axes = 1 + pick(3);
    for (u32 axis = 0; axis < axes; ++axis) {
      size[axis] = axes == 1 ? one_of({1U, 7U, 32U, 64U}) : one_of({1U, 2U, 4U});
      const u32 cells = std::array{0U, 3000U, 60U, 16U}[axes];
      uniform[axis] = cells + pick(cells);
      groups[axis] = narrow<u32>(divide_up(uniform[axis], size[axis])) + (pick(4) == 0 ? 1 : 0);
    }
    for (std::size_t i = 3; i < 8; ++i) uniform[i] = awkward();
    for (std::size_t i = 8; i < uniform.size(); ++i) {
      const auto whole = static_cast<float>(awkward());
      uniform[i] = std::bit_cast<u32>(one_of({whole, whole + 0.75F, -whole}));
    }
    const u32 cells = uniform[0] * uniform[1] * uniform[2];
    length = one_of({cells, cells, cells + 1, cells - 5, 2 * cells, 3 * cells + 7});
    const u32 step = pick(4);
    for (u32 i = 0, count = cells + pick(3), last = 0; i < count; ++i)
      at.push_back(pick(tame_ ? 3000 : 100) == 0 ? awkward() : last += pick(step + 1));
    source = module();
  }

  u32 pick(u32 count) { return static_cast<u32>(random_() % count); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[pick(narrow<u32>(choices.size()))];
  }

  std::string source;
  std::array<u32, 3> size{1, 1, 1};
  std::array<u32, 3> groups{1, 1, 1};
  /// The sides of the box that the kernel works on, five awkward words, and four awkward floats.
  std::array<u32, 12> uniform{1, 1, 1};
  /// Of `a` and of `b`.
  u32 length = 0;
  Words at;

 private:
  u32 awkward() {
    return one_of({0U, 0U, 1U, 4U, 32U, uniform[0], 1U << 16, 1U << 31, pick(u32_max)}) + pick(5) -
           2;
  }

  /// Replaces each `$` and letter with a part of that kind, from left to right.
  std::string expand(std::string_view form, int depth) {
    std::string text;
    for (std::size_t i = 0; i < form.size(); ++i)
      text += form[i] == '$' ? part(form[++i], depth - 1) : std::string(1, form[i]);
    return text;
  }

  std::string choose(int depth, std::initializer_list<const char*> leaves,
                     std::initializer_list<const char*> others = {}) {
    return expand(one_of(depth <= 0 || others.size() == 0 || pick(4) == 0 ? leaves : others),
                  depth);
  }

  std::string part(char kind, int depth) {
    switch (kind) {
      case 'u': return word(depth);
      case 's': return integer(depth);
      case 'v': return vector(depth);
      case 'c': return condition(depth);
      case 'i': return index(depth);
      case 'b': return statement(depth) + " " + statement(depth);
      case 'n': return choose(0, {"1", "1", "2", "3", "4", "7", "8", "31"});
      case 'w':
        return choose(0, {"p.n.x", "p.n.y", "p.n.x * p.n.y", "p.w.x", "W", "arrayLength(&a)"});
      case 'k': return choose(0, {"x", "y", "z"});
      case '<': return choose(0, {" < ", " < ", " <= ", " > ", " >= ", " == ", " != "});
      case 'o':
        return choose(0, {" + ", " + ", " - ", " - ", " * ", " / ", " % ", " & ", " | ", " ^ "});
      // Ends a loop soon, in a way that the ranges do not see through.
      case 'f': return "fuel = 3 * fuel + 1; if fuel > 3000000 { break; }";
      default: return expand("sum = 31 * sum + a[$i];", std::max(depth, 2) + 2);
    }
  }

  std::string word(int depth) {
    if (aggregates_ && depth > 0 && pick(12) == 0)
      return choose(depth, {"table[$u]", "array(own, x, $u)[$u]", "record.word", "u32(p.f.$k)",
                            "u32(vec3i(p.f.wzy).$k)", "u32(p.f[$u])"});
    return choose(depth,
                  {"own", "own", "x", "y", "id.$k", "group.$k", "local.$k", "thread", "p.n.$k",
                   "p.w.$k", "p.w.w", "count.$k", "flat", "kept", "arrayLength(&a)", "at[own]"},
                  {"($u$o$u)",
                   "($u$o$n)",
                   "($u$o($w))",
                   "($u << $n)",
                   "($u >> $n)",
                   "($u >> $u)",
                   "($u << $u)",
                   "min($u, $u)",
                   "max($u, $u)",
                   "clamp($u, 0, $u)",
                   "select($u, $u, $c)",
                   "u32($s)",
                   "u32($c)",
                   "(~$u)",
                   "at[$u]",
                   "at[$s]",
                   "p.w[$u]",
                   "($u & ~$nu)",
                   "moved($u, &y)",
                   "dot(vec3u($v), vec3u(1, p.n.x, p.n.x * p.n.y))"});
  }

  std::string integer(int depth) {
    return choose(depth, {"s", "s", "p.k", "i32(id.$k)", "i32(own)", "v.$k"},
                  {"($s$o$s)", "($s$o$n)", "($s$o(-$n))", "(-$s)", "abs($s)", "($s >> $n)",
                   "i32($u)", "min($s, $s)", "max($s, -$n)", "clamp($s, -$n, max($s, 0))",
                   "select($s, $s, $c)", "$v.$k", "$v[$u]", "wrapped($s, i32($w))"});
  }

  std::string vector(int depth) {
    return choose(depth, {"v", "vec3i(id)", "vec3i(p.n)"},
                  {"($v$o$v)", "($v + vec3i($n, 0, -$n))", "($v$o(vec3i($n)))", "vec3i($s, $v.zy)",
                   "max($v, $v)", "clamp($v, vec3i(), vec3i(p.n) - 1)", "select($v, $v, ($v$<$v))",
                   "(($v + vec3i(p.n)) % vec3i(p.n))"});
  }

  std::string condition(int depth) {
    return choose(
        depth, {"(x$<$u)", "(s$<$n)", "(id.$k$<p.n.$k)", "(own$<$w)", "($u$<$u)"},
        {"($u$<$u)", "($s$<$s)", "($c && $c)", "($c || $c)", "($c & $c)", "!$c", "all(($v$<$v))",
         "any(($v$<$v))", "($c && at[$u] > 9)", "($c || is_near($u))", "bool($u)"});
  }

  std::string index(int depth) {
    if (!tame_ && pick(2) == 0) return choose(depth, {"$u", "$s", "own + $u"});
    return choose(
        depth,
        {"own", "own + $n", "i32(own) - $n", "own + p.n.x", "own - p.n.x * p.n.y", "x", "own + y",
         "(own + arrayLength(&a) - $n) % arrayLength(&a)", "arrayLength(&a) - 1 - own",
         "at[own] + y", "place(clamp(vec3i(id) + vec3i(1, -1, 1), vec3i(), vec3i(p.n) - 1))",
         "place((vec3i(id + p.n) - 1) % vec3i(p.n))", "own + $u % $n", "id.x * p.n.y + id.y",
         "own + y * p.n.x * p.n.y * p.n.z", "own ^ $n", "min(own + $u, own + 40)", "flat"});
  }

  std::string statement(int depth) {
    if (aggregates_ && pick(8) == 0)
      return choose(1, {"table[$u] = $u;", "table[1] = $u;", "record = Record(1, $u);"});
    if (depth <= 0 || pick(3) == 0) {
      return tame_ ? choose(0, {"$r", "$r", "x += $n;", "y = $u % $n;"})
                   : choose(3, {"$r", "$r", "x = $u;", "y = $u;", "s = $s;", "v = $v;",
                                "v[$u] = $s;", "kept = $u;"});
    }
    constexpr auto with_break =
        "{ var fuel = 0u; for (var k = own; k$<own + $n; k++) { $f if $c { break; } sum += a[k]; "
        "x += p.n.x; } }";
    return choose(
        depth,
        {"if $c { $b }", "if $c { $b } else { $b }", "if $c { b[own] = sum; return; } $r",
         "switch $u { case 0: { $b } case 1, 2: { if $c { break; } $b } default: { $r } }",
         "for (var k = 0u; k < $n; k++) { y = k; $b }",
         "for (var k = -$n; k <= $n; k += $n) { s = k; x++; if $c { continue; } $b }",
         "{ var fuel = 0u; for (x = $u; x$<$u; x += $u) { $f $r } }",
         "{ var fuel = 0u; for (s = $s; s$<$s; s -= $n) { $f sum += a[s]; y += $n; $r } }",
         "{ var fuel = 0u; for (var k = at[own]; k < at[own + 1]; k++) { $f sum += a[k]; $b } }",
         with_break,
         "{ var fuel = 0u; var k = 0u; while k < 3 { $f x++; if $c { continue; } $r k++; } }",
         "{ var fuel = 0u; loop { $f $r continuing { x -= $n; break if x$<$u; } } }",
         "{ var fuel = 0u; for (y = $u; y > 0; y >>= 1) { $f $r } }"});
  }

  std::string module() {
    std::string body;
    for (u32 count = 1 + pick(3); count > 0; --count) body += "  " + statement(2) + "\n";
    const char* guard = one_of({"any(id >= p.n)", "id.x >= p.n.x || !all(id.yz < p.n.yz)"});
    const char* store = one_of({"=", "+="});
    return fmt::format(
        R"(requires linear_indexing;
struct P {{ n: vec3u, k: i32, w: vec4u, f: vec4f }}
struct Record {{ real: f32, word: u32 }}
override W = {}u;
@group(0) @binding(0) var<storage, read> a: array<u32>;
@group(0) @binding(1) var<storage, read_write> b: array<u32>;
@group(0) @binding(2) var<storage, read> at: array<u32>;
@group(0) @binding(3) var<uniform> p: P;
var<private> kept = 5u;
fn place(c: vec3i) -> i32 {{ return (c.z * i32(p.n.y) + c.y) * i32(p.n.x) + c.x; }}
fn wrapped(i: i32, n: i32) -> i32 {{ if i < 0 {{ return i + n; }} if i >= n {{ return i - n; }} return i; }}
fn moved(by: u32, to: ptr<function, u32>) -> u32 {{ *to += by & 3; kept++; return *to; }}
fn is_near(i: u32) -> bool {{
  for (var k = i; k < i + 3; k++) {{ if k % 4 == 0 {{ return k < p.n.x; }} }}
  return false;
}}
@compute @workgroup_size({}) fn main(@builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32, @builtin(num_workgroups) count: vec3u,
    @builtin(global_invocation_index) flat: u32) {{
  if {} {{ return; }}
  let own = u32(place(vec3i(id)));
  var sum = a[own] + at[0]; var x = own; var y = 0u; var s = i32(own); var v = vec3i(id);
  {}
{}  b[own] {} sum;
}})",
        uniform[0], fmt::join(size, ", "), guard,
        aggregates_ ? "var table = array(own, 1, own + 2); var record = Record(1, own);" : "", body,
        store);
  }

  std::mt19937 random_;
  bool aggregates_;
  /// Whether most indices stay near the invocation's own, so that there are windows to get wrong.
  bool tame_;
};

}  // namespace quire::test
