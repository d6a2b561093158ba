// A family of race-free jobs, each as WGSL and as a plain loop that does what the promises say.
// The loop knows nothing of pages, copies, windows or tuning.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "support/numbers.hpp"

namespace quire::test::model {

using Words = std::vector<u32>;

/// Every word stays below this, so that any of them can serve as a grid.
inline constexpr u32 modulus = 4093;

/// `array<T>`, perhaps after a header.
struct Layout {
  u32 header_words = 0;
  u32 element_words = 1;

  [[nodiscard]] u32 length(std::size_t words) const {
    return narrow<u32>((words - header_words) / element_words);
  }
};

/// A function of the invocation `i` and the array's length `n`.
struct Index {
  enum class Form : std::uint8_t { near, doubled, reversed, hashed };

  Form form = Form::near;
  u32 shift = 0;

  [[nodiscard]] u32 at(u32 i, u32 n) const {
    return std::array{i + shift, 2 * i + shift, n - 1 - i,
                      i * 7919 % std::max(n, 1U)}[static_cast<std::size_t>(form)];
  }
  [[nodiscard]] std::string text(const std::string& n) const {
    const auto by = static_cast<std::int32_t>(shift);
    const std::string moved = fmt::format(" {} {}u", by < 0 ? '-' : '+', std::abs(by));
    return std::array{"i" + moved, "2u * i" + moved, n + " - 1u - i",
                      "i * 7919u % max(" + n + ", 1u)"}[static_cast<std::size_t>(form)];
  }
};

/// `b[i] = f(a[...], c[...], b[i], k)`, where `a` and `c` are read-only.
struct Kernel {
  static constexpr std::size_t a = 0;
  static constexpr std::size_t b = 1;
  static constexpr std::size_t c = 2;

  std::array<Layout, 3> layouts;
  /// That of `b` is never hashed, so no two invocations write one element.
  std::array<Index, 3> indices;
  u32 width = 64;
  bool guarded = false;
  bool accumulates = false;

  [[nodiscard]] std::string source() const {
    std::string text;
    std::array<std::string, 3> lengths;
    std::array<std::string, 3> words;
    for (std::size_t r = 0; r < 3; ++r) {
      const auto [header, element] = layouts[r];
      const std::string name(1, "abc"[r]);
      std::string type = std::array{"array<u32>", "array<vec2u>", "array<array<u32, 3>>",
                                    "array<vec4u>"}[element - 1];
      if (header > 0) {
        text += fmt::format("struct S{} {{ head: array<u32, {}>, all: {} }}\n", r, header, type);
        type = fmt::format("S{}", r);
      }
      text += fmt::format("@group(0) @binding({}) var<storage, {}> {}: {};\n", r,
                          r == b ? "read_write" : "read", name, type);
      const std::string array = name + (header > 0 ? ".all" : "");
      lengths[r] = "arrayLength(&" + array + ")";
      words[r] = fmt::format("{}[{}]{}", array, indices[r].text(lengths[r]),
                             element > 1 ? fmt::format("[{}]", element - 1) : "");
    }
    return text +
           fmt::format(
               R"(@group(0) @binding(3) var<uniform> k: u32;
@compute @workgroup_size({}) fn main(@builtin(global_invocation_id) id: vec3u) {{
  let i = id.x;
  {}
  let v = k + 3u * {} + 5u * {}{}{};
  {} = v % {}u;
  {}
}})",
               width, guarded ? "if i >= " + lengths[b] + " { return; }" : "", words[a], words[c],
               layouts[a].header_words > 0 ? " + a.head[0]" : "",
               accumulates ? " + 7u * " + words[b] : "", words[b], modulus,
               layouts[b].header_words > 0
                   ? fmt::format("if i == 0u {{ b.head[0] = (b.head[0] + v) % {}u; }}", modulus)
                   : "");
  }

  /// Gives whether every access was in range.
  bool run(std::array<Words, 3>& data, u32 k, u32 invocations) const {
    bool in_range = true;
    for (u32 i = 0; i < invocations; ++i) {
      u32 nowhere = 0;
      const auto word = [&](std::size_t r) -> u32& {
        const u32 length = layouts[r].length(data[r].size());
        const u32 index = indices[r].at(i, length);
        in_range &= index < length;
        if (index >= length) return nowhere;
        return data[r][layouts[r].header_words + (index + 1) * layouts[r].element_words - 1];
      };
      if (guarded && i >= layouts[b].length(data[b].size())) continue;
      const u32 v = k + 3 * word(a) + 5 * word(c) + (layouts[a].header_words > 0 ? data[a][0] : 0) +
                    (accumulates ? 7 * word(b) : 0);
      word(b) = v % modulus;
      if (i == 0 && layouts[b].header_words > 0) data[b][0] = (data[b][0] + v) % modulus;
    }
    return in_range;
  }
};

/// Two arrays on the device, and then two on the host.
using Memory = std::array<Words, 4>;

/// Some words of one of them.
struct Part {
  u32 array = 0;
  u32 first = 0;
  u32 words = 0;

  [[nodiscard]] bool on_device() const { return array < 2; }
  [[nodiscard]] bool overlaps(const Part& other) const {
    return array == other.array &&
           std::max(first, other.first) < std::min(first + words, other.first + other.words);
  }
  [[nodiscard]] Words read(const Memory& memory) const {
    const auto start = memory[array].begin() + first;
    return {start, start + words};
  }
  void write(Memory& memory, const Words& values) const {
    std::ranges::copy(values, memory[array].begin() + first);
  }
};

struct Job {
  std::array<Part, 3> parts;
  /// Whether `b`, on the host, starts as zeros.
  bool zeroed = false;
  u32 k = 0;
  /// At most one of these.
  std::optional<u32> over{};
  std::optional<Part> count{};
  u32 passes = 1;
  bool ping_pong = false;
  bool checked = false;

  [[nodiscard]] bool is_refused() const {
    const auto [a, b, c] = parts;
    return ping_pong && (b.overlaps(a) || b.overlaps(c) || (a.on_device() && a.overlaps(c)));
  }

  /// Gives whether it passes its check.
  bool run(const Kernel& kernel, Memory& memory) const {
    const auto [a, b, c] = parts;
    const Memory before = memory;
    std::array data{a.read(memory), zeroed ? Words(b.words) : b.read(memory), c.read(memory)};
    bool in_range = true;
    for (u32 pass = 0; pass < passes; ++pass) {
      const u32 size =
          count ? count->read(memory)[0] : over.value_or(kernel.layouts[Kernel::b].length(b.words));
      const bool swapped = ping_pong && pass % 2 == 1;
      if (swapped) std::swap(data[0], data[1]);
      in_range &= kernel.run(data, k, narrow<u32>(round_up(size, kernel.width)));
      if (swapped) std::swap(data[0], data[1]);
      b.write(memory, data[1]);
      if (ping_pong && a.on_device()) a.write(memory, data[0]);
      if (!ping_pong) data[0] = a.read(memory);
      data[2] = c.read(memory);
    }
    if (ping_pong && passes % 2 == 0) b.write(memory, data[0]);
    if (in_range || !checked) return true;
    if (!b.on_device()) memory[b.array] = before[b.array];
    return false;
  }
};

}  // namespace quire::test::model
