// What only a shared Vulkan device has.

#include <thread>

#include "fixture.hpp"

namespace quire::test {
namespace {

/// Long enough for work that is not held back to have been done.
constexpr Seconds a_moment{0.05};
constexpr Seconds for_ever{60};

TEST_F(Adopted, PosesAsAGpuIfAsked) {
  if (setting("QUIRE_POSE_AS_GPU", 0) == 0) GTEST_SKIP() << "it was not asked";
  EXPECT_EQ(gpu.adapter().kind, Adapter::Kind::integrated);
}

TEST_F(Adopted, GivesBackTheApplicationsHandles) {
  const auto members = [](const api::Handles& h) {
    return std::tuple(h.instance, h.physical_device, h.device, h.queue_family, h.queue);
  };
  EXPECT_EQ(members(api::handles(gpu)), members(app.handles()));
}

TEST_F(Adopted, ASignalFollowsAllEarlierWork) {
  auto& own = buffer(counting(64));
  const Array<u32> array = app.wrap(gpu, own);
  u64 earlier = 0;
  for (u32 round = 1; round <= 3; ++round) {
    const Future<> run = twice.run_async({array, array});
    const api::Point done = api::signal(gpu);
    EXPECT_GT(done.value, std::exchange(earlier, done.value));
    ASSERT_TRUE(app.is_reached(done, for_ever));
    EXPECT_EQ(own.mapped[63], 63U << round);
    run.get();
  }
}

TEST_F(Adopted, LaterWorkWaitsForTheApplicationsSemaphore) {
  auto& own = buffer({1});
  const Array<u32> array = app.wrap(gpu, own);
  twice.run({array, array});
  const api::Point before = api::signal(gpu);
  const vk::raii::Semaphore gate = app.timeline();
  api::wait_for(gpu, {*gate, 5});
  twice.run({array, array});
  const api::Point after = api::signal(gpu);

  ASSERT_TRUE(app.is_reached(before, for_ever));
  EXPECT_FALSE(app.is_reached(after, a_moment));
  EXPECT_EQ(std::exchange(own.mapped[0], 10), 2);
  app.device().signalSemaphore({.semaphore = gate, .value = 5});
  EXPECT_EQ(array.read(), Words{20});
}

TEST_F(Adopted, LaterWorkWaitsForABinarySemaphore) {
  const vk::raii::Semaphore binary(app.device(), vk::SemaphoreCreateInfo{});
  const Array<u32> array = gpu.array<u32>(1);
  in_turn(gpu, [&] {
    app.write(api::pages(array).at(0), {8});
    app.queue().submit(vk::SubmitInfo{.signalSemaphoreCount = 1, .pSignalSemaphores = &*binary});
  });
  api::wait_for(gpu, {*binary});
  EXPECT_EQ(array.read(), Words{8});
  EXPECT_REFUSED(api::wait_for(gpu, {}), "the semaphore is null");
}

TEST_F(Adopted, NothingIsSubmittedWhileTheLockIsHeld) {
  const Array<u32> array = gpu.upload(Words{1});
  {
    const auto turn = api::lock(gpu);
    // The last of these are left for quire's own thread to submit.
    for (int i = 0; i < 3; ++i) twice.run({array, array});
    const u32 submits = Spy::submits;
    ASSERT_GT(submits, 0);
    std::this_thread::sleep_for(a_moment);
    EXPECT_EQ(Spy::submits, submits);
  }
  EXPECT_EQ(array.read(), Words{8});
}

TEST_F(Adopted, APageIsNotFreedWhileTheApplicationsWorkMayUseIt) {
  const Array<u32> array = gpu.array<u32>(64);
  const Span page = api::pages(array).at(0);
  const vk::raii::Semaphore gate = app.timeline();
  gpu.wait();
  in_turn(gpu, [&] {
    app.wait_for({*gate, 1});
    app.write(page, counting(64));
    Spy::destroyed.clear();
  });
  array.resize(0);
  array.shrink_to_fit();
  const auto is_destroyed = [&] {
    const auto turn = api::lock(gpu);
    return Spy::destroyed.contains(page.buffer);
  };
  EXPECT_FALSE(is_destroyed());
  app.device().signalSemaphore({.semaphore = gate, .value = 1});
  gpu.wait();
  EXPECT_TRUE(is_destroyed());
}

TEST_F(Adopted, AnImageMayStayInALayoutForReading) {
  constexpr auto layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  auto& own = target(Target::words, use::all, static_cast<vk::ImageLayout>(layout));
  const Texture texture = api::wrap(gpu, own.raw(), own.made_with, layout);
  EXPECT_THAT(at_each_pixel("texture_2d<u32>", "textureLoad(t, at, 0).x", texture),
              testing::Each(cleared_word));
  EXPECT_REFUSED(number_pixels(texture), "not for storage");
  EXPECT_REFUSED(std::ignore = texture.read<u32>(), "not for copying from");
  EXPECT_REFUSED(app.wrap(gpu, own), "in another layout");
}

TEST_F(Adopted, WhatCannotBeWrappedIsRefused) {
  auto& own = buffer({1});
  vk::BufferCreateInfo without_address = own.made_with;
  without_address.usage = vk::BufferUsageFlagBits::eStorageBuffer;
  EXPECT_REFUSED(api::wrap<u32>(gpu, *own.object, without_address), "SHADER_DEVICE_ADDRESS");
  EXPECT_REFUSED(api::wrap<u32>(gpu, nullptr, own.made_with), "the buffer is null");

  auto& image = target(Target::words, use::all);
  EXPECT_REFUSED(api::wrap(gpu, nullptr, image.made_with), "the image is null");
  EXPECT_REFUSED(
      api::wrap(gpu, image.raw(), image.made_with, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL),
      "must be in the general layout");
  vk::ImageCreateInfo other = image.made_with;
  other.format = vk::Format::eR5G6B5UnormPack16;
  EXPECT_REFUSED(api::wrap(gpu, image.raw(), other), "VkFormat 4 is not one that WGSL can read");
  other = image.made_with;
  other.tiling = vk::ImageTiling::eLinear;
  EXPECT_REFUSED(api::wrap(gpu, image.raw(), other), "linear tiling");
  EXPECT_REFUSED(api::wrap(gpu, image.raw(), VkImageCreateInfo{}), "VkFormat 0");
}

TEST_F(Adopted, TheManualsCodeRuns) {
  const api::Handles handles = app.handles();
  const VkDeviceCreateInfo& made_with = app.made_with();
  Words drawn;
  const auto draw = [&](VkBuffer buffer, u64 offset, u64 count) {
    drawn = app.read({buffer, offset, 0, count});
  };
  gpu.wait();
  {
#include "manual/vulkan.inc"
  }
  EXPECT_THAT(drawn, testing::AllOf(testing::SizeIs(1000), testing::Each(1)));
}

TEST(Labels, NameEachOfQuiresPagesAndNoneOfTheApplications) {
  Application app(Features::fewest, [](Wishes& wishes) {
    wishes.instance.setPEnabledExtensionNames(vk::EXTDebugUtilsExtensionName);
  });
  auto& own = app.buffer({1});
  const Device gpu = app.adopt({.page_bytes = 1024});
  const Array<u32> array = gpu.array<u32>(600);
  const auto label_of = [](const Span& page) {
    return Spy::labels[reinterpret_cast<u64>(page.buffer)];
  };
  Spy::labels.clear();
  EXPECT_EQ(label_of(api::pages(array).at(0)), "");
  EXPECT_EQ(label_of(api::pages(array, "heights").at(2)), "heights, page 2");
  EXPECT_EQ(label_of(api::pages(app.wrap(gpu, own), "heights").at(0)), "");
}

TEST(Pages, ThatAreOneAllocationAreGivenAsOne) {
  const Application app;
  // Pages then have 64 KiB, and are still allocated together.
  const Device gpu = app.adopt({.memory_limit = 256 * kibibyte});
  const Array<u32> array = gpu.array<u32>(40'000);
  ASSERT_EQ(array.page_count(), 3);
  const std::vector pages = api::pages(array, "unlabelled, without the extension");
  ASSERT_EQ(pages.size(), 1);
  EXPECT_EQ(pages[0].count, 40'000);
}

TEST(Adoption, NamesWhatTheDeviceLacks) {
  const Application plain(Features::fewest, [](Wishes& wishes) {
    wishes.newer.timelineSemaphore = vk::False;
    wishes.device.pEnabledFeatures = nullptr;
  });
  EXPECT_REFUSED(std::ignore = plain.adopt(), "made without 'timelineSemaphore'");
  EXPECT_REFUSED(std::ignore = plain.adopt(), "'shaderInt64'");
  api::Handles handles = plain.handles();
  handles.queue_family = 99;
  EXPECT_REFUSED(api::adopt(handles, plain.made_with()), "a queue that computes");
  handles.queue = nullptr;
  EXPECT_REFUSED(api::adopt(handles, plain.made_with()), "handles is null");
}

TEST(Adoption, RefusesAnInstanceOlderThanItsDevice) {
  const Application old(Features::fewest, [](Wishes& wishes) {
    wishes.application.apiVersion = vk::ApiVersion10;
    wishes.device.pNext = nullptr;
  });
  // NVIDIA's driver hands out newer functions all the same, so there the features give it away.
  EXPECT_THAT(error_of([&] { std::ignore = old.adopt(); }),
              testing::ContainsRegex("made without (Vulkan 1.2|'bufferDeviceAddress')"));
}

TEST(Adoption, FindsFeaturesInTheStructsOfTheirExtensions) {
  const Application app(Features::fewest, [](Wishes& wishes) {
    static vk::StructureChain chain{
        vk::PhysicalDeviceFeatures2{.features = {.shaderInt64 = vk::True}},
        vk::PhysicalDeviceBufferDeviceAddressFeatures{.bufferDeviceAddress = vk::True},
        vk::PhysicalDeviceTimelineSemaphoreFeatures{.timelineSemaphore = vk::True},
        vk::PhysicalDeviceUniformBufferStandardLayoutFeatures{.uniformBufferStandardLayout =
                                                                  vk::True},
        vk::PhysicalDevice16BitStorageFeatures{.storageBuffer16BitAccess = vk::True},
        vk::PhysicalDeviceShaderFloat16Int8Features{.shaderFloat16 = vk::True}};
    wishes.device.pNext = &chain.get();
    wishes.device.pEnabledFeatures = nullptr;
  });
  Words words{3};
  app.adopt()
      .compile("enable f16;" + a_to_b("b[i] = u32(f16(a[i]) * 2h);"))
      .run({in(Words(words)), out(words)});
  EXPECT_EQ(words, Words{6});
}

// The validation layer sees to it that nothing of quire's is left when the device is destroyed.
TEST(Loss, IsFoundByAWaitForASemaphore) {
  Application app;
  const vk::raii::Semaphore gate = app.timeline();
  const Device gpu = app.adopt();
  app.lose();
  EXPECT_REFUSED(api::wait_for(gpu, {*gate, 0}), "the device is lost");
  EXPECT_REFUSED(api::signal(gpu), "the device is lost");
}

}  // namespace
}  // namespace quire::test
