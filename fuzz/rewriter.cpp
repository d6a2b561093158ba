// Runs every pass, for both dialects and each kind of shader, on kernels that no device has
// validated.

#include "rewrite/program.hpp"
#include "target.hpp"

namespace quire::fuzz {

namespace {

using rewrite::Layout;
using rewrite::Shape;

void make_shaders(const rewrite::Program& program) {
  for (Shape shape : {Shape{.resources = {}, .merge = 2, .repeats = 2, .interior = true},
                      Shape{.resources = {}, .layout = Layout::indirect, .checked = true}}) {
    for (const rewrite::ResourceFacts& facts : program.facts().resources) {
      shape.resources.push_back({.pages = shape.interior ? 1U : 3U,
                                 .page_shift = 8,
                                 .offset = shape.interior,
                                 .guarded = !shape.interior,
                                 .preloaded = shape.interior && facts.reach && !facts.atomic,
                                 .split_header = !shape.interior});
    }
    std::ignore = program.shader(shape).origin({9, 9});
  }
}

}  // namespace

void try_input(std::string_view input) {
  const auto source = std::make_shared<syntax::Source>(input, "fuzz.wgsl");
  // The length chooses, so that the input stays plain WGSL.
  std::map<std::string, double> overrides;
  if (input.size() % 4 < 2 && input.find("override n") != std::string_view::npos)
    overrides["n"] = 3;
  const Dialect dialect = input.size() % 3 == 0 ? Dialect::tint : Dialect::naga;
  make_shaders(rewrite::Program(source, "main", overrides, {.dialect = dialect}));
}

}  // namespace quire::fuzz
