#include "random_case.hpp"

namespace quire::test {
namespace {

TEST(RandomKernels, GiveOneAnswerHoweverTheyAreCut) {
  const Device whole;
  const std::array others{Device({.page_bytes = 32 << 10}),
                          Device({.page_bytes = 20'000, .max_workgroups = 3})};
  for (u32 seed = 0; seed < RandomCase::seed_count(); ++seed) {
    const RandomCase random(seed);
    const RandomCase::Data expected = random.run(whole);
    ASSERT_NE(expected, random.start);
    for (const Device& device : others)
      ASSERT_TRUE(random.run(device) == expected) << "seed " << seed << random.source;
  }
}

}  // namespace
}  // namespace quire::test
