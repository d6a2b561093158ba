// Host code as the WebGPU tutorials write it, straight on wgpu-native: the baseline for speed, and
// the reference for results. An error ends the process.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <wgpu.h>

namespace raw {

struct Job {
  WGPUComputePipeline pipeline;
  WGPUBindGroup group;
};

/// What it makes lives as long as it does.
class Gpu {
 public:
  /// Open a quire::Device first, which makes the same drivers visible.
  explicit Gpu(const std::string& adapter_name);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  WGPUBuffer buffer(std::uint64_t bytes);
  void write(WGPUBuffer buffer, std::uint64_t offset, std::span<const std::byte> bytes);
  void read(WGPUBuffer buffer, std::span<std::byte> into);
  /// Of rgba8unorm. To be read, its width must be a multiple of 64.
  WGPUTexture texture(std::uint32_t width, std::uint32_t height, WGPUTextureUsage usage);
  void write(WGPUTexture texture, std::span<const std::byte> texels);
  void read(WGPUTexture texture, std::span<std::byte> into);
  /// The buffers, and then the textures, are bindings 0, 1, ... of group 0.
  Job job(std::string_view source, std::string_view entry, const std::vector<WGPUBuffer>& buffers,
          const std::vector<WGPUTexture>& textures = {});
  void dispatch(const Job& job, std::array<std::uint32_t, 3> groups);
  void wait();

 private:
  void submit(const std::function<void(WGPUCommandEncoder)>& record);
  void read_back(std::span<std::byte> into,
                 const std::function<void(WGPUCommandEncoder, WGPUBuffer)>& copy);

  WGPUDevice device_ = nullptr;
  WGPUQueue queue_ = nullptr;
  std::vector<std::function<void()>> releases_;
};

}  // namespace raw
