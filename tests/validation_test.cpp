// The Vulkan loader passes over a layer that it cannot load, and the layer over a setting that it
// does not know. These tests show that a run which asks for validation gets it.

#include <csignal>

#include <dlfcn.h>

// As in the backend, which is linked in and must agree on what a Context holds.
#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_raii.hpp>

#include "support.hpp"

namespace quire::test {
namespace {

struct Validation : testing::Test {
  void SetUp() override {
    if (std::getenv("VK_INSTANCE_LAYERS") == nullptr) GTEST_SKIP() << "no layer was asked for";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }
};

/// Records two writes to one buffer.
void fill_twice(bool with_barrier) {
  const vk::raii::Context loader(reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr")));
  const vk::raii::Instance instance(loader, vk::InstanceCreateInfo());
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, 0, 1, &priority);
  const vk::raii::Device device(instance.enumeratePhysicalDevices().at(0), {{}, queue});
  const vk::raii::Buffer buffer(device, {{}, 4, vk::BufferUsageFlagBits::eTransferDst});
  const vk::MemoryRequirements needs = buffer.getMemoryRequirements();
  const vk::raii::DeviceMemory memory(
      device, {needs.size, static_cast<u32>(std::countr_zero(needs.memoryTypeBits))});
  buffer.bindMemory(memory, 0);

  const vk::raii::CommandPool pool(device, vk::CommandPoolCreateInfo());
  const vk::raii::CommandBuffers commands(device, {pool, vk::CommandBufferLevel::ePrimary, 1});
  commands[0].begin({});
  commands[0].fillBuffer(buffer, 0, 4, 1);
  if (with_barrier) {
    constexpr auto stage = vk::PipelineStageFlagBits::eTransfer;
    constexpr auto write = vk::AccessFlagBits::eTransferWrite;
    commands[0].pipelineBarrier(stage, stage, {}, vk::MemoryBarrier(write, write), {}, {});
  }
  commands[0].fillBuffer(buffer, 0, 4, 2);
}

TEST_F(Validation, WatchesOurDevice) {
  const Device device;
  EXPECT_NE(dlopen("libVkLayer_khronos_validation.so", RTLD_LAZY | RTLD_NOLOAD), nullptr);
}

TEST_F(Validation, EndsTheProcessAtAMissingBarrier) {
  fill_twice(true);
  const auto print_to_standard_error = [] { dup2(STDERR_FILENO, STDOUT_FILENO); };
  EXPECT_EXIT((print_to_standard_error(), fill_twice(false)), testing::KilledBySignal(SIGTRAP),
              "WRITE.AFTER.WRITE");
}

}  // namespace
}  // namespace quire::test
