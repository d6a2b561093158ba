// A program with WebGPU functions of its own, as one that links Dawn has, on the shared library.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <quire/quire.hpp>

namespace {
int own_calls = 0;
}

extern "C" [[gnu::visibility("default")]] void* wgpuCreateInstance(const void* /*descriptor*/) {
  ++own_calls;
  return nullptr;
}

TEST(OwnWgpu, IsNotCalledByQuire) {
  const quire::Device device({.backend = "webgpu"});
  EXPECT_EQ(quire::sum(device.upload(std::vector{1, 2, 3})), 6);
  EXPECT_EQ(own_calls, 0);
}

TEST(OwnWgpu, GainsNoNamesFromQuire) {
  const quire::Device device({.backend = "webgpu"});
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "wgpuCreateInstance"),
            reinterpret_cast<void*>(&wgpuCreateInstance));
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "wgpuQueueSubmit"), nullptr);
}
