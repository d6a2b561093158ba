// Kernels that grow along one dimension, for the tests and the benchmark of the limits.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "compile/program.hpp"
#include "os/process.hpp"

namespace quire::test {

struct GrowingKernel {
  std::string name;
  /// A size that is accepted, one that is refused, and the limit that the refusal names.
  u32 within;
  u32 past;
  u64 limit;
  std::function<std::string(u32)> source;
};

/// `form` for each number from 1 to `count`, with that as {0} and the one before as {1}.
inline std::string numbered(std::string_view form, u32 count) {
  std::string text;
  for (u32 i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(form), i, i - 1);
  return text;
}

inline std::vector<GrowingKernel> growing_kernels() {
  namespace limit = ir::limit;
  static const auto kernel = [](const std::string& body, const std::string& more = "") {
    return "@group(0) @binding(0) var<storage, read_write> b: array<u32>;"
           "@compute @workgroup_size(1) fn main() { let i = b[0];" +
           body + "}" + more;
  };
  static const auto nested = [](const char* open, const char* middle, const char* close, u32 n) {
    return numbered(open, n) + middle + numbered(close, n);
  };
  const auto repeated = [](const char* body, const char* more) {
    return [=](u32 n) { return kernel(numbered(body, n), numbered(more, n)); };
  };
  return {
      {"statements", 20'000, 400'000, limit::source_bytes, repeated("b[{}] += i;", "")},
      {"branching conditions", 5'000, 400'000, limit::source_bytes,
       repeated("if i > 0 && b[{}] > 0 {{}}", "")},
      {"functions", 10'000, 400'000, limit::source_bytes,
       repeated("f{}();", "fn f{0}() {{ b[{0}] = 1; }}")},
      {"counted loops", 5'000, 400'000, limit::source_bytes,
       repeated("for (var k = 0u; k < i; k++) {{ b[k] += {}; }}", "")},
      {"shadowed names", 10'000, 400'000, limit::source_bytes, repeated("{{ let b = i; }}", "")},
      {"nested calls", 130, 50'000, limit::nesting,
       [](u32 n) { return kernel("b[1] = " + nested("abs(", "i", ")", n) + ";"); }},
      {"nested indices", 130, 50'000, limit::nesting,
       [](u32 n) { return kernel("b[1] = " + nested("b[", "i", "]", n) + ";"); }},
      {"nested blocks", 130, 50'000, limit::nesting,
       [](u32 n) { return kernel(nested("{{", "b[1] = i;", "}}", n)); }},
      {"nested branches", 124, 50'000, limit::nesting,
       [](u32 n) { return kernel(nested("if i > {} {{", "b[1] = i;", "}}", n)); }},
      {"nested types", 90, 50'000, limit::nesting,
       [](u32 n) { return kernel("var t: " + nested("array<", "u32", ", 1>", n) + ";"); }},
      {"operator chain", 500, 400'000, limit::chain,
       [](u32 n) { return kernel("b[1] = i" + numbered(" + b[i]", n) + ";"); }},
      {"condition chain", 500, 50'000, limit::chain,
       [](u32 n) { return kernel("if i > 0" + numbered(" && b[{}] > 0", n) + " {}"); }},
      {"else if chain", 500, 50'000, limit::chain,
       [](u32 n) { return kernel("if i == 0 {}" + numbered(" else if i == {} {{}}", n)); }},
      {"declaration chain", 500, 50'000, limit::chain,
       [](u32 n) { return kernel("", "const c0 = 1;" + numbered("const c{} = c{};", n)); }},
      {"name length", 1000, 1'000'000, limit::name_bytes,
       [](u32 n) { return kernel("let " + std::string(n, 'x') + " = i;"); }},
      {"members", 1000, 100'000, limit::list,
       [](u32 n) {
         return kernel("var s: S;" + numbered("s.m{} = i;", n),
                       "struct S {" + numbered("m{}: u32,", n) + "}");
       }},
      {"parameters", 250, 100'000, limit::short_list,
       [](u32 n) { return kernel("", "fn f(" + numbered("p{}: u32,", n) + ") {}"); }},
      {"entry points", 250, 50'000, limit::short_list,
       repeated("", "@compute @workgroup_size(1) fn e{}() {{}}")},
      {"overrides", 1000, 100'000, limit::list, repeated("", "override o{} = 1;")},
      {"local array", 1000, 500'000'000, limit::local_bytes,
       [](u32 n) { return kernel(fmt::format("var t: array<u32, {}>;", n)); }},
      {"zero value", 1000, 500'000'000, limit::local_bytes,
       [](u32 n) { return kernel(fmt::format("b[1] = array<u32, {}>()[1];", n)); }},
      {"local arrays together", 100, 500, limit::invocation_bytes,
       repeated("var t{}: array<u32, 1000>;", "")},
      {"type size", 20'000, 2'000'000'000, limit::type_bytes,
       [](u32 n) { return kernel("", fmt::format("alias t = array<array<u32, {0}>, {0}>;", n)); }},
      {"doubling constants", 10, 90, limit::local_bytes,
       [](u32 n) {
         return kernel("", "const c0 = 1;" + numbered("const c{0} = array(c{1}, c{1});", n));
       }},
      {"doubling structs", 10, 90, limit::type_parts,
       [](u32 n) {
         return kernel("", "alias S0 = u32;" + numbered("struct S{0} {{ a: S{1}, b: S{1} }}", n));
       }},
      {"doubling calls", 10, 400, limit::operations,
       [](u32 n) {
         return kernel(fmt::format("f{}();", n),
                       "fn f0() {}" + numbered("fn f{0}() {{ f{1}(); f{1}(); }}", n));
       }},
      {"uses of a table", 100, 100'000, limit::operations,
       [](u32 n) { return kernel(numbered("b[1] = t[i];", n), "const t = array<u32, 1000>();"); }},
      {"indices into a value", 100, 100'000, limit::operations,
       [](u32 n) {
         return kernel("var v: array<u32, 1000>;" + numbered("{{ let t = v; b[1] = t[i]; }}", n));
       }},
      {"pointer variants", 100, 2'000, limit::copied_operations,
       [](u32 n) {
         return kernel(numbered("f(&v{});", n), numbered("var<private> v{}: u32;", n) +
                                                    "fn f(p: ptr<private, u32>) {" +
                                                    numbered("*p += {};", 100) + "}");
       }},
  };
}

/// All that quire does with a kernel before the device's compiler sees it.
template <Dialect dialect>
void compile_whole(const std::string& source) {
  const compile::Program program(source, {.entry = "main"}, {.dialect = dialect});
  std::ignore = program.shader({.resources = {{.pages = 2, .page_shift = 8}}});
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

/// On a thread with the smallest stack that is promised.
inline void on_small_stack(std::function<void()> work) {
  os::Thread thread((sanitized ? 32 : 1) * 512 * kibibyte, std::move(work));
  if (!thread.joinable()) fail("no thread could be started");
  thread.join();
}

}  // namespace quire::test
