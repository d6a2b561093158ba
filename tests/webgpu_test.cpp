// The tests that need wgpu-native.

#include "backend/wgpu/adapters.hpp"
#include "backend/wgpu/video_memory.hpp"
#include "random_case.hpp"
#include "raw_wgpu.hpp"

namespace quire::test {
namespace {

RandomCase::Data run(raw::Gpu& gpu, const RandomCase& random) {
  RandomCase::Data data = random.start;
  const std::array all{&data.a, &data.items, &data.bins};
  std::vector<WGPUBuffer> buffers;
  for (const Words* words : all) {
    buffers.push_back(gpu.buffer(4 * words->size()));
    gpu.write(buffers.back(), 0, std::as_bytes(std::span(*words)));
  }
  gpu.dispatch(gpu.job(random.source, "main", buffers), {random.groups, 1, 1});
  for (std::size_t i = 1; i < all.size(); ++i)
    gpu.read(buffers[i], std::as_writable_bytes(std::span(*all[i])));
  return data;
}

TEST(RandomKernels, GiveTheAnswerOfPlainWgpuOnEitherBackend) {
  const std::array devices{Device({.backend = "vulkan"}), Device({.backend = "webgpu"})};
  raw::Gpu plain(devices[0].adapter().name);
  for (u32 seed = 0; seed < RandomCase::seed_count(); seed += 2) {
    const RandomCase random(seed);
    const RandomCase::Data expected = run(plain, random);
    for (const Device& device : devices) {
      ASSERT_TRUE(random.run(device) == expected)
          << device.adapter().backend << ", seed " << seed << random.source;
    }
  }
}

TEST(WebGpu, VulkanTellsTheSizeOfADevicesMemory) {
  const Device loaded({.backend = "webgpu"});
  const auto [vendor, device] =
      backend::wgpu::enumerate_adapters(backend::wgpu::own_functions()).at(0).pci_ids;
  EXPECT_GE(backend::wgpu::video_memory_bytes(vendor, device), 256 * mebibyte);
  EXPECT_EQ(backend::wgpu::video_memory_bytes(vendor, ~device), 0U);
}

}  // namespace
}  // namespace quire::test
