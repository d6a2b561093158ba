// Race-free kernels, made from every way of reaching an array.
#pragma once

#include <array>
#include <random>
#include <string>

#include "support/numbers.hpp"

namespace quire::test {

/// Binding 0 is `array<u32>`, 1 is `array<vec4u>` after a header of 16 bytes, and 2 is
/// `array<atomic<u32>>`. There is an element of binding 1 for each invocation, which only it
/// touches.
class RandomKernel {
 public:
  /// If `plain`, it keeps in range and to what wgpu-native runs right by itself.
  RandomKernel(u32 seed, bool plain) : random_(seed), plain_(plain), near_(pick(2) == 0) {}

  u32 pick(u32 count) { return static_cast<u32>(random_() % count); }

  std::string source(u32 width) {
    std::string body;
    for (u32 count = 2 + pick(5); count > 0; --count) body += statement(2) + "\n";
    return fmt::format(
        R"(
struct Item {{ pair: vec2u, words: array<u32, 2> }}
struct Items {{ total: atomic<u32>, @align(16) all: array<Item> }}
alias Bins = array<atomic<u32>>;
@group(0) @binding(0) var<storage, read> a: array<u32>;
@group(0) @binding(1) var<storage, read_write> b: Items;
@group(0) @binding(2) var<storage, read_write> bins: Bins;
fn at(min: u32) -> u32 {{ return a[min]; }}
{}
@compute @workgroup_size({}) fn main(@builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {{
  let i = id.x;
  {}
  atomicAdd(&b.total, a[i]);
  atomicAdd(&bins[0], 1u);
  {}
}})",
        plain_
            ? ""
            : R"(fn bump(p: ptr<storage, u32, read_write>, by: u32) -> u32 { *p += by; return *p; })",
        width, plain_ || pick(2) == 0 ? "if i >= arrayLength(&b.all) { return; }" : "", body);
  }

 private:
  /// `a` has 8 elements more than twice the invocations.
  std::string index() {
    switch (pick(near_ ? 4 : 7)) {
      case 0: return "i";
      case 1: return fmt::format("i + {}u", pick(8));
      case 2: return plain_ ? "i32(i) + 1" : fmt::format("i32(i) - {}", pick(300));
      case 3: return "u32(i32(id.x)) + local % 3u";
      case 4: return "2u * i + 1u";
      case 5: return "arrayLength(&a) - 1u - i";
      default: return plain_ ? "a[i] % arrayLength(&a)" : "a[i] % (2u * arrayLength(&a))";
    }
  }

  std::string place() {
    const std::array<std::string, 4> parts{"pair.x", "pair[i % 2u]", "words[1]",
                                           "words[a[i] & 1u]"};
    return "b.all[i]." + parts[pick(4)];
  }

  std::string value(int depth) {
    switch (pick(depth == 0 ? 4 : plain_ ? 7 : 8)) {
      case 0: return "a[" + index() + "]";
      case 1: return place();
      case 2: return "(group.x * 7u + local)";
      case 3: return "(*&a)[" + index() + "]";
      case 4: return "at(u32(" + index() + "))";
      case 5: return joined("({} * 31u + {})", value(depth - 1), depth);
      case 6: return joined("u32(({} & 1u) == 0u && {} > 99u)", value(depth - 1), depth);
      default: return joined("bump(&b.all[i].words[{} % 2u], {})", value(depth - 1), depth);
    }
  }

  std::string statement(int depth) {
    switch (pick(depth == 0 ? 5 : 8)) {
      case 0: return joined("{} = {};", place(), 3);
      case 1: return joined("{} ^= {};", place(), 3);
      case 2: return place() + "++;";
      case 3:
        return joined("{{ let p = &b.all[i]; let q = &(*p).pair; (*q).y += {} - {}; }}",
                      "p.words[0]", 2);
      case 4: return joined("atomicAdd(&bins[{}], {});", near_ ? "i % 5u" : "a[i] % 700u", 2);
      case 5:
        return joined("for (var k = 0u; k < 3u; k++) {{ {} b.all[i].pair.x += a[i + k] + {}; }}",
                      statement(depth - 1), 1);
      case 6:
        return joined("if i % 3u == 0u {{ {} }} else if {} % 2u == 0u {{ b.all[i] = Item(); }}",
                      statement(depth - 1), 3);
      default:
        return joined("{{ var n = 0u; loop {{ {} continuing {{ n++; break if n > {} % 3u; }} }} }}",
                      statement(depth - 1), 2);
    }
  }

  /// Draws the second part after the first, whatever order a compiler evaluates arguments in.
  std::string joined(std::string_view form, const std::string& first, int depth) {
    return fmt::format(fmt::runtime(form), first, value(depth - 1));
  }

  std::mt19937 random_;
  bool plain_;
  /// Whether every index stays near the invocation's own, so that arrays are windowed.
  bool near_;
};

}  // namespace quire::test
