// A program with WebGPU functions of its own, as one that links Dawn or an older wgpu has, on the
// shared library.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <quire/webgpu.hpp>

namespace {
std::vector<std::string> own_calls;
}

// It has every function that quire calls. The only result that is ever looked at is the version.
#define QUIRE_DEFINE(name)                                                     \
  [[gnu::visibility("default")]] std::uint32_t own_##name() asm("wgpu" #name); \
  std::uint32_t own_##name() {                                                 \
    own_calls.emplace_back(#name);                                             \
    return 22 << 24;                                                           \
  }
QUIRE_WGPU_FUNCTIONS(QUIRE_DEFINE)

TEST(OwnWgpu, IsNotCalledByQuire) {
  own_calls.clear();
  const quire::Device device({.backend = "webgpu"});
  EXPECT_EQ(quire::sum(device.upload(std::vector{1, 2, 3})), 6);
  EXPECT_EQ(device.texture({2, 1}, "r32sint").read<int>(), (std::vector{0, 0}));
  EXPECT_EQ(own_calls, std::vector<std::string>{});
}

TEST(OwnWgpu, GainsNoNamesFromQuire) {
  const quire::Device device({.backend = "webgpu"});
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "wgpuCreateInstance"),
            reinterpret_cast<void*>(&own_CreateInstance));
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "wgpuDevicePoll"), nullptr);
}

TEST(OwnWgpu, OfAnotherVersionIsNotShared) {
  own_calls.clear();
  try {
    quire::webgpu::open();
    ADD_FAILURE() << "it opened";
  } catch (const quire::Error& error) {
    EXPECT_STREQ(error.what(),
                 "quire needs wgpu-native 27, and cannot use the application's: it is version 22");
  }
  EXPECT_EQ(own_calls, std::vector<std::string>{"GetVersion"});
}
