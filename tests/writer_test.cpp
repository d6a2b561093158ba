// Tint and SPIRV-Tools must accept the shaders of the job table and of random kernels.

#include <nlohmann/json.hpp>

#include "job_model.hpp"
#include "random_kernel.hpp"
#include "spirv.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

void write_all_ways(const std::string& name, const std::string& source,
                    const CompileOptions& options = {}) {
  SCOPED_TRACE(source);
  const std::initializer_list<std::string> shapes{"paged merged", "checked indirect",
                                                  "interior merged box"};
  leave_for_tint(name, source, shapes, options);
  EXPECT_EQ(faults_in_spirv(source, options), "");
  const compile::Program program = validated_program(source, options, Dialect::naga);
  for (const std::string& words : shapes)
    EXPECT_THAT(program.text(shape_for(program, words)), HasSubstr("fn quire_main("));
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

TEST(Writer, TakesTheKernelsOfRandomJobs) {
  for (u32 n = 0; n < 32; ++n) {
    model::Kernel kernel{.guarded = n % 3 == 0, .accumulates = n % 5 < 2};
    for (u32 r = 0; r < 3; ++r) {
      kernel.layouts[r] = {(n + r) / 16 % 2 * 4, 1 + (n + r) % 4};
      kernel.indices[r] = {static_cast<model::Index::Form>((n / 4 + r) % 4), r - 1};
    }
    write_all_ways(fmt::format("model{}", n), kernel.source());
  }
}

TEST(Unrolling, CountsWhatItsCallsWouldBeWrittenOutTo) {
  std::string source = "fn f0(s: u32) -> u32 { return s * 3 + 1; }\n";
  for (int level = 1; level <= 4; ++level) {
    source += fmt::format(
        "fn f{}(t: u32) -> u32 {{ var s = t; for (var i = 0; i < 32; i++) {{ s = f{}(s); }} return "
        "s; }}\n",
        level, level - 1);
  }
  const compile::Program program =
      validated_program(source + a_to_b("b[i] = f4(a[i]);"), {}, Dialect::spirv);
  EXPECT_THAT(program.text(shape_for(program, "")), testing::ContainsRegex("loop|for \\("));
}

}  // namespace
}  // namespace quire::test
