#include "write/wgsl/names.hpp"

#include <algorithm>
#include <array>

#include "ir/operations.hpp"
#include "ir/words.hpp"
#include "support/formats.hpp"

namespace quire::write {

namespace {

using namespace std::string_view_literals;

/// Types and enumerants, with those that naga adds to the specification's.
bool is_predeclared(std::string_view name) {
  constexpr std::array whole{
      "array"sv,    "atomic"sv,        "bool"sv,       "f16"sv,           "f32"sv,     "f64"sv,
      "function"sv, "handle"sv,        "i32"sv,        "i64"sv,           "private"sv, "ptr"sv,
      "read"sv,     "storage"sv,       "read_write"sv, "push_constant"sv, "u32"sv,     "u64"sv,
      "uniform"sv,  "binding_array"sv, "workgroup"sv,  "write"sv};
  constexpr std::array starts{"mat2x"sv,
                              "mat3x"sv,
                              "mat4x"sv,
                              "vec2"sv,
                              "vec3"sv,
                              "vec4"sv,
                              "texture_"sv,
                              "sampler"sv,
                              "ray_query"sv,
                              "RayDesc"sv,
                              "RAY_"sv,
                              "RayIntersection"sv,
                              "acceleration_structure"sv};
  return std::ranges::find(whole, name) != whole.end() ||
         std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); }) ||
         ir::builtin_named(name).has_value() || find_format(name) != nullptr;
}

/// The specification has since set these free.
bool is_reserved_by_naga(std::string_view name) {
  constexpr std::array words{"CompileShader"sv,  "ComputeShader"sv, "DomainShader"sv,
                             "GeometryShader"sv, "Hullshader"sv,    "inout"sv,
                             "signed"sv};
  return std::ranges::find(words, name) != words.end();
}

/// A name that no compiler sets aside or predeclares.
std::string harmless(std::string_view name) {
  while (name.starts_with("__")) name.remove_prefix(1);
  if (name.empty()) return "v";
  if (name == "_") return "_v";
  const bool is_taken = ir::is_keyword(name) || ir::is_reserved(name) ||
                        is_reserved_by_naga(name) || is_predeclared(name);
  return std::string(name) + (is_taken ? "_" : "");
}

}  // namespace

std::string Names::claim(std::string_view wanted, Scope& scope) {
  const std::string base = harmless(wanted);
  if (!globals_.contains(base) && !locals_.contains(base))
    return scope.emplace(base, 0).first->first;
  for (u32& number = scope[base];;) {
    const std::string name = fmt::format("{}_{}", base, ++number);
    if (!globals_.contains(name) && !locals_.contains(name))
      return scope.emplace(name, 0).first->first;
  }
}

}  // namespace quire::write
