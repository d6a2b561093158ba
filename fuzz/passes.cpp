// Runs every pass and the writers, for each dialect and kind of shader. The IR is validated after
// each. What is written for a browser must pass our own checker, and SPIR-V its validator.

#include "../tests/spirv.hpp"
#include "target.hpp"

namespace quire::fuzz {

namespace {

void read_back(const std::string& shader) {
  try {
    const wgsl::Lowered again = wgsl::lower(std::make_shared<ir::Source>(shader, "shader.wgsl"),
                                            {.needs_uniformity = true});
    if (!again.warnings.empty()) found(again.warnings[0].text, shader);
  } catch (const Error& error) {
    // A shader is a little deeper and larger than its source.
    if (std::string_view(error.what()).find("limit") == std::string_view::npos)
      found(error.what(), shader);
  }
}

}  // namespace

void try_input(std::string_view input) {
  // The length chooses, so that the input stays plain WGSL.
  CompileOptions options{.entry = "main"};
  if (input.size() % 4 < 2 && input.find("override n") != std::string_view::npos)
    options.overrides["n"] = 3;
  const auto dialect = static_cast<Dialect>(input.size() % 3);
  if (dialect == Dialect::spirv) {
    const std::string faults = test::faults_in_spirv(input, options);
    if (!faults.empty()) found(faults, std::string(input));
    return;
  }
  const compile::Program program = test::validated_program(input, options, dialect);
  for (const std::string_view words : {"interior merged", "paged checked indirect"}) {
    const std::string shader = program.text(test::shape_for(program, words));
    if (dialect == Dialect::tint && program.warnings().empty()) read_back(shader);
  }
}

}  // namespace quire::fuzz
