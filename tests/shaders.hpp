// Shaders for any shape, made without a device and with the IR validated after every pass.
#pragma once

#include <filesystem>
#include <fstream>

#include "compile/program.hpp"
#include "ir/validate.hpp"
#include "plan/tailoring.hpp"

namespace quire::test {

inline Capabilities ample_device(Dialect dialect) {
  Capabilities device{.dialect = dialect, .features = {true, true, true, true}, .push_bytes = 128};
  device.textures.uses.fill(use::all);
  return device;
}

inline compile::Program validated_program(std::string_view source, const CompileOptions& options,
                                          Dialect dialect) {
  return {source, options, ample_device(dialect),
          [](std::string_view /*pass*/, const ir::Module& module) { ir::validate(module); }};
}

/// From words such as "paged checked". It merges and preloads only where a plan might.
inline passes::Shape shape_for(const compile::Program& program, std::string_view words) {
  const auto has = [&](const char* word) { return words.find(word) != std::string::npos; };
  static constexpr std::array<u32, 8> sizes{3, 2, 0, u32_max, 1, 5, 1U << 31, 40};
  const bool merged = has("merged") && !program.facts().cooperates;
  const bool repeated = merged || has("repeated");
  passes::Shape shape{.resources = {},
                      .layout = has("box")        ? passes::Layout::box
                                : has("indirect") ? passes::Layout::indirect
                                                  : passes::Layout::line,
                      .merge = merged ? 2U : 1U,
                      .repeats = repeated ? 2U : 1U,
                      .interior = has("interior"),
                      .checked = has("checked")};
  for (const analysis::ResourceFacts& facts : program.facts().resources) {
    shape.resources.push_back(
        {.pages = has("paged") ? 2U : 1U,
         .page_shift = 8,
         .offset = shape.interior || has("runs"),
         .runs = has("runs") ? 3U : 0U,
         .guarded = !shape.interior,
         .preloaded = repeated && shape.interior && facts.linear && !facts.written && !facts.atomic,
         .split_header = has("paged"),
         .addressing = {.alignment = has("straddling") ? 8U : 16U,
                        .page_bytes = has("table") ? 4096U : 0U,
                        .straddles = has("table") && has("straddling")}});
  }
  for (std::size_t r = 0; r < shape.resources.size() && has("tailored"); ++r) {
    plan::Job::Bound bound{{.value = std::as_bytes(std::span(sizes)), .steady = ~u64{0}}};
    bound.length = 12;
    shape.resources[r].sizes = plan::sizes_of(program, static_cast<u32>(r), bound);
  }
  return shape;
}

#ifdef QUIRE_SHADERS_DIR
/// The test named `tint` validates all that is in that folder.
inline void leave_for_tint(const std::string& name, const std::string& source,
                           std::initializer_list<std::string> shapes,
                           const CompileOptions& options = {}) {
  [[maybe_unused]] static const auto earlier = std::filesystem::remove_all(QUIRE_SHADERS_DIR);
  std::filesystem::create_directories(QUIRE_SHADERS_DIR);
  const compile::Program plain = validated_program(source, options, Dialect::tint);
  for (const std::string& words : shapes) {
    std::optional<compile::Program> sanitized;
    if (words.find("sanitized") != std::string::npos) sanitized.emplace(plain.sanitized());
    const compile::Program& program = sanitized ? *sanitized : plain;
    std::ofstream(fmt::format("{}/{}-{}.wgsl", QUIRE_SHADERS_DIR, name, &words - shapes.begin()))
        << program.text(shape_for(program, words));
  }
}
#endif

}  // namespace quire::test
