// Each golden/PASS.wgsl goes through the compiler, and the IR after that pass is compared with
// PASS.ir. Those whose names start with `write` are compared as WGSL, with NAME.expected. Set
// QUIRE_UPDATE_GOLDEN to accept what now comes out.

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "ir/text.hpp"
#include "spirv.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

namespace fs = std::filesystem;

std::string read(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

TEST(Golden, EachPassGivesWhatIsExpected) {
  std::set<std::string> passes;
  std::set<std::string> tested;
  for (fs::path path : fs::directory_iterator(QUIRE_TESTS_DIR "/golden")) {
    if (path.extension() != ".wgsl") continue;
    const std::string name = path.stem();
    const std::string source = read(path);
    const std::string shape = source.substr(0, source.find('\n'));
    const Dialect dialect = shape.starts_with("// spirv") ? Dialect::spirv : Dialect::naga;
    std::string result;
    const auto observe = [&](std::string_view pass, const ir::Module& module) {
      ir::validate(module);
      passes.emplace(pass);
      if (pass == name && result.empty()) result = ir::to_text(module);
    };
    Capabilities device = ample_device(dialect);
    device.loads_after_break = shape.find("lavapipe") != std::string::npos;
    device.misrounds_doubles = device.loads_after_break;
    const compile::Program program(source, {}, device, observe, shape.starts_with("// sanitized"));
    const std::string shader = program.shader(shape_for(program, shape)).wgsl;
    // Tint has no 64-bit types.
    if (source.find("i64") == std::string::npos && source.find("f64") == std::string::npos)
      leave_for_tint(name, source, {shape, "paged box", "paged runs", "checked indirect"});
    EXPECT_EQ(faults_in_spirv(source), "") << path;

    const bool is_wgsl = name.starts_with("write");
    path.replace_extension(is_wgsl ? ".expected" : ".ir");
    if (std::getenv("QUIRE_UPDATE_GOLDEN") != nullptr)
      std::ofstream(path) << (is_wgsl ? shader : result);
    EXPECT_EQ(is_wgsl ? shader : result, read(path)) << path;
    if (!is_wgsl) tested.insert(name);
  }
  EXPECT_EQ(tested, passes);
  EXPECT_FALSE(passes.empty());
}

}  // namespace
}  // namespace quire::test
