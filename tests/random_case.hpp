// A random kernel with data to run it on.
#pragma once

#include "random_kernel.hpp"
#include "support.hpp"

namespace quire::test {

struct RandomCase {
  struct Data {
    bool operator==(const Data&) const = default;

    Words a;
    Words items;
    Words bins;
  };

  /// How many to try.
  static u32 seed_count() { return setting("QUIRE_RANDOM_KERNELS", 20); }

  /// An even seed gives a kernel that wgpu-native runs right by itself.
  explicit RandomCase(u32 seed) {
    RandomKernel random(seed, seed % 2 == 0);
    const u32 width = std::array{1U, 7U, 64U, 96U}[random.pick(4)];
    const u32 count = 6000 + random.pick(6000);
    source = random.source(width);
    groups = narrow<u32>(divide_up(count, width));
    start = {Words(2 * count + 8), Words(4 * (count + 1)), Words(700)};
    for (Words* words : {&start.a, &start.items})
      std::ranges::generate(*words, [&] { return random.pick(100'000); });
  }

  [[nodiscard]] Data run(const Device& device) const { return run(device.compile(source)); }

  [[nodiscard]] Data run(const Kernel& kernel) const {
    Data data = start;
    kernel.run(
        {in(data.a), inout(std::as_writable_bytes(std::span(data.items))), inout(data.bins)});
    return data;
  }

  std::string source;
  u32 groups = 0;
  Data start;
};

}  // namespace quire::test
