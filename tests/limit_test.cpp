#ifdef __linux__
#include <sys/resource.h>
#endif

#include "limit_kernels.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

/// Exits with the number of kernels that got the wrong answer.
[[noreturn]] void try_limits_under_caps() {
#ifdef __linux__
  // The caps turn a runaway into a failure. A sanitizer needs most of the address space.
  const rlimit memory{sanitized ? RLIM_INFINITY : gibibyte, RLIM_INFINITY};
  const rlimit processor_seconds{300, RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &memory);
  setrlimit(RLIMIT_CPU, &processor_seconds);
#endif
  int wrong = 0;
  on_small_stack([&] {
    for (const GrowingKernel& kernel : growing_kernels()) {
      const std::string within = error_of([&] {
        compile_whole<Dialect::naga>(kernel.source(kernel.within));
        compile_whole<Dialect::spirv>(kernel.source(kernel.within));
      });
      const std::string past =
          error_of([&] { compile_whole<Dialect::naga>(kernel.source(kernel.past)); });
      if (within == "(no error)" &&
          past.find(fmt::format("limit of {}", kernel.limit)) != std::string::npos) {
        continue;
      }
      fmt::print(stderr, "{}:\n{}\n{}\n", kernel.name, within, past);
      ++wrong;
    }
  });
  std::_Exit(wrong);
}

TEST(LimitsDeathTest, HoldOnASmallStackAndUnderCaps) {
  EXPECT_EXIT(try_limits_under_caps(), testing::ExitedWithCode(0), "");
}

TEST(Limits, TheDeviceTakesTheDeepestKernels) {
  on_small_stack([] {
    for (const GrowingKernel& kernel : growing_kernels()) {
      if (kernel.limit != ir::limit::nesting && kernel.limit != ir::limit::chain) continue;
      EXPECT_EQ(error_of([&] { paged_device().compile(kernel.source(kernel.within)).check(); }),
                "(no error)")
          << kernel.name;
      // As `explain` shows it.
      const compile::Program program(kernel.source(kernel.within), {.entry = "main"},
                                     {.dialect = Dialect::spirv});
      EXPECT_THAT(program.text({.resources = {{}}}), HasSubstr("fn quire_main")) << kernel.name;
    }
  });
}

TEST(Limits, VulkanTakesBlocksDeeperThanWgslDoes) {
  if (paged_device().adapter().backend != "vulkan") GTEST_SKIP() << "this is not Vulkan";
  // 184 deep. Much more would cost the validation layer a minute.
  const std::string chain = numbered("if i > 0 && a[i] > 0 {{{{}}}} else ", 45);
  const std::string source = a_to_b(numbered(chain + "{{", 4) + numbered("b[0]++; }}", 4));
  on_small_stack(
      [&] { EXPECT_EQ(error_of([&] { paged_device().compile(source).check(); }), "(no error)"); });
}

}  // namespace
}  // namespace quire::test
