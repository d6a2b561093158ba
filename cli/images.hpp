// A texture's texels on their way from a file, and to one.
#pragma once

#include <quire/device.hpp>

#include "data.hpp"
#include "support/formats.hpp"

namespace quire::cli {

/// A texture that is to be made for a resource.
struct TextureRequest {
  Device device;
  const Resource& resource;
  /// Null where the kernel leaves it to the data.
  const Format* format = nullptr;
};

Texture zero_texture(const TextureRequest& request, std::span<const std::int64_t> size);

/// From a PNG or a .npy file. Sets `rounded` if a value has to be.
Texture load_texture(const TextureRequest& request, const std::string& file, bool& rounded);

/// Throws unless `file` is a kind that can hold the texture: a PNG, a .npy file or "-".
void check_can_save(const Resource& resource, const Texture& texture, const std::string& file);

/// Where a texture is to be saved. It has passed `check_can_save`.
class ImageOutput {
 public:
  ImageOutput(const Resource& resource, Texture texture, std::string file);

  /// All that can fail, before any old file is replaced.
  void write();
  void commit() const;

 private:
  Texture texture_;
  std::string file_;
  /// One of the two.
  std::optional<Output> array_;
  std::unique_ptr<OutputFile> png_;
};

}  // namespace quire::cli
