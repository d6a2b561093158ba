// Each golden/NAME.wgsl is rewritten, and compared with NAME.expected. Set QUIRE_UPDATE_GOLDEN to
// accept what the passes now give. Every shader is also left for Tint to validate.

#include <filesystem>
#include <fstream>
#include <sstream>

#include "random_kernel.hpp"
#include "rewrite/program.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

namespace fs = std::filesystem;
using rewrite::Program;
using rewrite::Shape;

std::string read(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

Program program_for(const std::string& source, Dialect dialect) {
  return {std::make_shared<syntax::Source>(source, "golden.wgsl"), "", {}, {.dialect = dialect}};
}

/// The words of a first line such as "// Shape: paged checked".
Shape shape_for(const Program& program, const std::string& words) {
  const auto has = [&](const char* word) { return words.find(word) != std::string::npos; };
  Shape shape{.resources = {},
              .layout = has("box")        ? rewrite::Layout::box
                        : has("indirect") ? rewrite::Layout::indirect
                                          : rewrite::Layout::line,
              .merge = has("merged") ? 2U : 1U,
              .repeats = has("merged") ? 2U : 1U,
              .interior = has("interior"),
              .checked = has("checked")};
  for (const Resource& resource : program.resources()) {
    shape.resources.push_back({.pages = has("paged") ? 2U : 1U,
                               .page_shift = 8,
                               .offset = shape.interior,
                               .guarded = !shape.interior,
                               .preloaded = shape.interior && resource.kind == Resource::Kind::read,
                               .split_header = has("paged")});
  }
  return shape;
}

void leave_for_tint(const std::string& name, const std::string& source,
                    std::initializer_list<std::string> shapes) {
  const Program program = program_for(source, Dialect::tint);
  fs::create_directories(QUIRE_SHADERS_DIR);
  for (const std::string& words : shapes) {
    std::ofstream(fmt::format("{}/{}-{}.wgsl", QUIRE_SHADERS_DIR, name, &words - shapes.begin()))
        << program.shader(shape_for(program, words)).text;
  }
}

TEST(Golden, PassesGiveTheExpectedShaders) {
  fs::remove_all(QUIRE_SHADERS_DIR);
  int count = 0;
  for (fs::path path : fs::directory_iterator(QUIRE_TESTS_DIR "/golden")) {
    if (path.extension() != ".wgsl") continue;
    const std::string source = read(path);
    const std::string words = source.substr(0, source.find('\n'));
    const Program program = program_for(source, Dialect::naga);
    const std::string shader = words == "// Shape: none"
                                   ? program.portable().text
                                   : program.shader(shape_for(program, words)).text;
    leave_for_tint(path.stem(), source, {words, "paged box", "checked indirect"});
    path.replace_extension(".expected");
    if (std::getenv("QUIRE_UPDATE_GOLDEN") != nullptr) std::ofstream(path) << shader;
    EXPECT_EQ(shader, read(path)) << path;
    ++count;
  }
  EXPECT_GT(count, 0);
  for (u32 seed = 0; seed < 40; ++seed) {
    leave_for_tint(fmt::format("random{}", seed), RandomKernel(seed, false).source(64),
                   {"paged merged", "checked"});
  }
}

}  // namespace
}  // namespace quire::test
