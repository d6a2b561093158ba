// What only a shared wgpu-native device has.

#include "fixture.hpp"

namespace quire::test {
namespace {

void make_a_mistake(WGPUDevice device) {
  const WGPUBufferDescriptor too_large{.usage = WGPUBufferUsage_Storage, .size = u64{1} << 60};
  wgpuBufferRelease(wgpuDeviceCreateBuffer(device, &too_large));
}

TEST_F(Adopted, HasTheApplicationsHandlesAndLimits) {
  const auto members = [](const api::Handles& h) {
    return std::tuple(h.instance, h.adapter, h.device);
  };
  EXPECT_EQ(members(api::handles(gpu)), members(app.handles()));
  EXPECT_EQ(gpu.limits().max_workgroup_invocations, 256);
  EXPECT_EQ(gpu.limits().max_storage_buffers, 8);
  EXPECT_REFUSED(std::ignore = gpu.compile(a_to_b("b[i] = a[i];", "u32", 512)), "256");
  const Array<u32> array = gpu.array<u32>(1);
  EXPECT_REFUSED(std::ignore = twice.time({array, array}), "timestamps");
}

TEST_F(Adopted, NullsAreRefused) {
  EXPECT_REFUSED(api::adopt({}), "handles is null");
  EXPECT_REFUSED(api::wrap<u32>(gpu, nullptr), "the buffer is null");
  EXPECT_REFUSED(api::wrap(gpu, nullptr), "the texture is null");
}

TEST_F(Adopted, AnEmptyBufferIsAnEmptyArray) {
  const Array<u32> empty = app.wrap(gpu, buffer({}));
  EXPECT_EQ(empty.read(), Words{});
  EXPECT_EQ(sum(empty), 0);
}

TEST_F(Adopted, ABufferThatIsNotForStorageIsCopied) {
  auto& from = buffer(counting(300), use::copy_from);
  auto& to = buffer(Words(300), use::copies);
  twice.run({app.wrap(gpu, from), app.wrap(gpu, to)});
  EXPECT_EQ(read(to.all()), doubled(counting(300)));
  const Array<u32> bare = app.wrap(gpu, buffer(Words(300), 0));
  EXPECT_REFUSED(twice.run({bare, app.wrap(gpu, to)}), "the application's buffer is not for");
  EXPECT_REFUSED(app.wrap(gpu, to).scatter(Words{1}, Words{1}), "not for storage");

  const Array<u32> grid = app.wrap(gpu, buffer({1, 1, 1}, use::copy_from));
  Words found(100);
  twice.run({in(Words(100, 1)), out(found)}, {.groups = grid});
  EXPECT_EQ(found, tabulate(100, [](u32 i) { return i < 64 ? 2 : 0; }));
}

TEST_F(Adopted, WhatIsWrappedMayBeReleased) {
  auto& own = buffer(counting(64));
  auto& picture = target(Target::words, use::all);
  const Array<u32> array = app.wrap(gpu, own);
  const Texture texture = app.wrap(gpu, picture);
  in_turn(gpu, [&] {
    own.object.reset();
    picture.object.reset();
  });
  EXPECT_EQ(array.read(), counting(64));
  EXPECT_THAT(texture.read<u32>(), testing::Each(cleared_word));
}

TEST_F(Adopted, TheApplicationsErrorsStayItsOwn) {
  WGPUDevice device = app.handles().device;
  const auto turn = api::lock(gpu);
  make_a_mistake(device);
  EXPECT_THAT(std::exchange(app.errors, {}), testing::SizeIs(1));

  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  make_a_mistake(device);
  EXPECT_EQ(sum(gpu.upload(counting(100))), 4950);
  WGPUErrorType caught = WGPUErrorType_NoError;
  const auto note = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView, void* to,
                       void*) { *static_cast<WGPUErrorType*>(to) = type; };
  wgpuDevicePopErrorScope(device, {nullptr, WGPUCallbackMode_AllowSpontaneous, note, &caught});
  EXPECT_EQ(caught, WGPUErrorType_Validation);
}

TEST_F(Adopted, WaitingRunsTheApplicationsCallbacks) {
  bool is_called = false;
  const auto note = [](WGPUQueueWorkDoneStatus, void* flag, void*) {
    *static_cast<bool*>(flag) = true;
  };
  const auto turn = api::lock(gpu);
  wgpuQueueOnSubmittedWorkDone(app.queue(),
                               {nullptr, WGPUCallbackMode_AllowProcessEvents, note, &is_called});
  gpu.wait();
  EXPECT_TRUE(is_called);
}

TEST_F(Adopted, QuireOpensADeviceOfItsOwnBesideIt) {
  const Device own({.backend = "webgpu"});
  EXPECT_EQ(sum(own.upload(counting(100))), sum(gpu.upload(counting(100))));
}

TEST_F(Adopted, TheManualsCodeRuns) {
  const auto [instance, adapter, device] = app.handles();
  WGPUBuffer vertices = buffer(counting(100)).object.get();
  Words drawn;
  const auto draw = [&] { drawn = app.read({vertices, 0, 0, 100}); };
  gpu.wait();
  {
#include "manual/webgpu.inc"
  }
  EXPECT_EQ(drawn, counting(100, 1U));
}

TEST(Wrapping, ReachesAllOfABufferLargerThanABinding) {
  Application app(Features::fewest, 64 * kibibyte);
  auto& own = app.buffer(counting(50'000));
  const Device gpu = app.adopt();
  const Array<u32> all = app.wrap(gpu, own);
  doubler(gpu).run({all.slice(0, 20'000), all.slice(30'000, 20'000)});
  doubler(gpu).run({all.slice(0, 100), all.slice(20'000, 100)});
  const Words expected = tabulate(50'000, [](u32 i) {
    return i >= 30'000 ? 2 * (i - 30'000) : i >= 20'000 && i < 20'100 ? 2 * (i - 20'000) : i;
  });
  EXPECT_EQ(all.read(), expected);
  EXPECT_EQ(sum(all), std::reduce(expected.begin(), expected.end()));
  EXPECT_EQ(api::pages(all).size(), 1);
}

TEST(Lent, PrintsTheApplicationsErrorsAndOutlivesQuireByItsReferences) {
  std::optional<Device> gpu = api::open();
  Application app(api::handles(*gpu));
  testing::internal::CaptureStderr();
  in_turn(*gpu, [&] { make_a_mistake(app.handles().device); });
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("quire: WebGPU reports"));
  EXPECT_EQ(sum(gpu->upload(counting(100))), 4950);
  gpu.reset();
  EXPECT_EQ(app.read(app.buffer(counting(10)).all()), counting(10));
}

TEST(Closing, MayComeAfterTheApplicationHasReleasedItsDevice) {
  const Device gpu = Application().adopt();
  EXPECT_EQ(sum(gpu.upload(counting(100))), 4950);
}

}  // namespace
}  // namespace quire::test
