// Kernels with every form of index give what the plainest plan gives, however they are windowed.

#include "random_index.hpp"

#include "api/access.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

struct IndexedJob {
  explicit IndexedJob(u32 seed) : random(seed, true) {
    options.groups = {random.groups[0], random.groups[1], random.groups[2]};
    options.passes = random.one_of({1U, 1U, 2U, 5U, 6U, 67U});
    if (random.pick(3) != 0) options.ping_pong = {"a", "b"};
    zeroed = random.pick(2) == 0;
  }

  /// Gives `b`, and adds the plan to `plans`.
  Words run(const Device& device, const plan::Forced& forced, std::string& plans) const {
    const Kernel kernel = device.compile(random.source);
    detail::Access::state(kernel).object->forced = forced;
    const auto hashed = [](u32 i) { return i * 2'654'435'761U; };
    const Words a = tabulate(random.length, hashed);
    Words b = counting(random.length);
    const std::vector bindings{in(a), zeroed ? out(b) : inout(b), in(random.at),
                               uniform(random.uniform)};
    const std::string plan = kernel.explain(bindings, options);
    plans += plan.substr(0, plan.find("The steps"));
    kernel.run(bindings, options);
    EXPECT_EQ(a, tabulate(random.length, hashed));
    return b;
  }

  RandomIndex random;
  RunOptions options;
  bool zeroed = false;
};

TEST(RandomIndices, GiveWhatThePlainestPlanGives) {
  using plan::Tuning;
  const auto quiet = [](const std::string&) {};
  const Device plain;
  const std::array devices{
      Device({.page_bytes = 2048, .max_storage_buffers = 500}),
      Device({.page_bytes = 4096, .max_workgroups = 9, .max_storage_buffers = 12}),
      Device({.memory_limit = 32 << 10, .on_warning = quiet}), Device()};
  std::string all_plans;
  const u32 first = setting("QUIRE_FIRST_SEED", 0);
  for (u32 seed = first; seed < first + setting("QUIRE_RANDOM_INDICES", 20) && !HasFailure();
       ++seed) {
    IndexedJob job(seed);
    RandomIndex& random = job.random;
    std::string plans;
    const Words expected =
        job.run(plain, {Tuning{.interior = Tuning::Interior::never}, 0, true, false}, plans);
    for (const u32 turn : {seed % 2, 2 + seed / 2 % 2}) {
      plan::Forced forced{
          Tuning{random.one_of({1U, 4U}), random.one_of({1U, 2U}),
                 random.one_of({Tuning::Interior::never, Tuning::Interior::for_steady_values})}};
      forced.tailored = random.pick(2) == 0;
      if (turn == 3) forced.window_groups = random.one_of({16U, 64U, 256U});
      Words got;
      const std::string error = error_of([&] { got = job.run(devices[turn], forced, plans); });
      if (error != "(no error)") {
        ASSERT_THAT(error, HasSubstr(turn == 1 ? "storage buffers" : "cannot stream"))
            << "seed " << seed;
        ASSERT_TRUE(turn == 1 || plain.adapter().backend != "vulkan") << "seed " << seed << error;
      } else {
        ASSERT_TRUE(got == expected) << "seed " << seed << "\n" << random.source << "\n" << plans;
      }
    }
    all_plans += plans;
  }
  if (first != 0) return;
  for (const char* sign : {"pages at a time", " runs", "streamed through", "a trip makes"})
    EXPECT_TRUE(all_plans.find(sign) != std::string::npos) << "no plan had '" << sign << "'";
}

}  // namespace
}  // namespace quire::test
