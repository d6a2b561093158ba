#include "random_kernel.hpp"

#include "raw_wgpu.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

struct Data {
  Data(RandomKernel& random, u32 count) : a(2 * count + 8), items(4 * (count + 1)), bins(700) {
    for (Words* words : {&a, &items})
      std::ranges::generate(*words, [&] { return random.pick(100'000); });
  }
  bool operator==(const Data&) const = default;

  Words a;
  Words items;
  Words bins;
};

Data run(const Device& device, const std::string& source, Data data) {
  device.compile(source).run(
      {in(data.a), inout(std::as_writable_bytes(std::span(data.items))), inout(data.bins)});
  return data;
}

Data run(raw::Gpu& gpu, const std::string& source, Data data, u32 groups) {
  const std::array all{&data.a, &data.items, &data.bins};
  std::vector<WGPUBuffer> buffers;
  for (const Words* words : all) {
    buffers.push_back(gpu.buffer(4 * words->size()));
    gpu.write(buffers.back(), 0, std::as_bytes(std::span(*words)));
  }
  gpu.dispatch(gpu.job(source, "main", buffers), {groups, 1, 1});
  for (std::size_t i = 1; i < all.size(); ++i)
    gpu.read(buffers[i], std::as_writable_bytes(std::span(*all[i])));
  return data;
}

TEST(RandomKernels, GiveOneAnswerHoweverTheyAreCut) {
  const Device whole;
  const std::array others{Device({.page_bytes = 32 << 10}),
                          Device({.page_bytes = 20'000, .max_workgroups = 3})};
  raw::Gpu plain(whole.adapter().name);
  const char* const rounds = std::getenv("QUIRE_RANDOM_KERNELS");
  for (u32 seed = 0; seed < (rounds != nullptr ? std::stoul(rounds) : 20); ++seed) {
    RandomKernel random(seed, seed % 2 == 0);
    const u32 width = std::array{1U, 7U, 64U, 96U}[random.pick(4)];
    const u32 count = 6000 + random.pick(6000);
    const std::string source = random.source(width);
    const Data start(random, count);
    const Data expected = run(whole, source, start);
    ASSERT_NE(expected, start);
    for (const Device& device : others)
      ASSERT_TRUE(run(device, source, start) == expected) << "seed " << seed << source;
    if (seed % 2 == 0) {
      ASSERT_TRUE(run(plain, source, start, narrow<u32>(divide_up(count, width))) == expected)
          << "seed " << seed << source;
    }
  }
}

}  // namespace
}  // namespace quire::test
