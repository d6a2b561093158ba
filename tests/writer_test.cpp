// Leaves the shaders of the job table and of random kernels for Tint, which must accept them all.

#include <nlohmann/json.hpp>

#include "random_kernel.hpp"
#include "shaders.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

void write_all_ways(const std::string& name, const std::string& source,
                    const CompileOptions& options = {}) {
  SCOPED_TRACE(source);
  const std::initializer_list<std::string> shapes{"paged merged", "checked indirect",
                                                  "interior merged box"};
  leave_for_tint(name, source, shapes, options);
  const compile::Program program = validated_program(source, options, Dialect::naga);
  for (const std::string& words : shapes)
    EXPECT_THAT(program.shader(shape_for(program, words)), HasSubstr("fn quire_main("));
}

TEST(Writer, TakesTheJobTable) {
  using Json = nlohmann::json;
  u32 number = 0;
  for (const Json& job : Json::parse(std::ifstream(QUIRE_TESTS_DIR "/jobs.json"))) {
    if (job.contains("error")) continue;
    std::string source;
    for (const std::string line : job["wgsl"]) source += line + "\n";
    write_all_ways(fmt::format("job{}", ++number), source,
                   {.overrides = job.value("overrides", Json::object())});
  }
}

TEST(Writer, TakesRandomKernels) {
  for (u32 seed = 0; seed < 40; ++seed)
    write_all_ways(fmt::format("random{}", seed), RandomKernel(seed, false).source(64));
}

}  // namespace
}  // namespace quire::test
