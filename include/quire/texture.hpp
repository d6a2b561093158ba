#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <quire/array.hpp>

namespace quire {

namespace detail {
struct Handle;
struct TextureState;
}  // namespace detail

/// A size in texels: `{width}`, `{width, height}` or `{width, height, depth}`.
class QUIRE_API Extent {
 public:
  template <std::integral... Lengths>
    requires(sizeof...(Lengths) >= 1 && sizeof...(Lengths) <= 3)
  Extent(Lengths... lengths)  // NOLINT(google-explicit-constructor)
      : Extent(std::array{static_cast<std::int64_t>(lengths)...}) {}
  explicit Extent(std::span<const std::int64_t> lengths);

 private:
  friend struct detail::Access;

  std::array<std::uint32_t, 3> size_{1, 1, 1};
  std::uint32_t axes_ = 0;
};

struct TextureOptions {
  /// Of a texture with two axes, for an array of them. A cube has 6.
  std::uint32_t layers = 1;
  /// Mip levels, each half as large as the last. quire does not fill them for you.
  std::uint32_t levels = 1;
};

/// Texels on the device, in one piece. A copy of the handle is the same texture.
///
/// A transfer, and a storage binding, take the handle's first level in all of its layers. Host
/// memory has rows without padding.
class QUIRE_API Texture {
 public:
  [[nodiscard]] Device device() const;
  /// As many lengths as it has axes.
  [[nodiscard]] std::vector<std::uint32_t> size() const;
  [[nodiscard]] std::uint32_t layers() const;
  [[nodiscard]] std::uint32_t levels() const;
  [[nodiscard]] std::string_view format() const;
  /// What a transfer moves.
  [[nodiscard]] std::uint64_t bytes() const;

  /// The same memory: `count` levels or layers, from `first` on.
  [[nodiscard]] Texture level(std::uint32_t first, std::uint32_t count = 1) const;
  [[nodiscard]] Texture layer(std::uint32_t first, std::uint32_t count = 1) const;

  void write(const HostRange auto& texels) const { write_async(texels).get(); }
  Future<> write_async(const HostRange auto& texels) const {
    return write_async(HostArray::of(texels));
  }
  Future<> write_async(HostArray texels) const;

  /// T is a texel, one of its numbers, or `std::byte`.
  template <Plain T>
  [[nodiscard]] std::vector<T> read() const {
    return read_async<T>().get();
  }
  template <Plain T>
  Future<std::vector<T>> read_async() const {
    const auto texels = std::make_shared<std::vector<T>>(detail::host_size(bytes() / sizeof(T)));
    return read_async(HostArray::of(*texels, texels)).transform([texels] {
      return std::move(*texels);
    });
  }
  Future<> read_async(HostArray into) const;

  /// Copies the first level of `source`, which has the same size and format.
  void copy_from(const Texture& source) const { copy_from_async(source).get(); }
  Future<> copy_from_async(const Texture& source) const;

 private:
  friend struct detail::Access;
  friend struct detail::Handle;

  Texture(std::shared_ptr<detail::TextureState> state, std::shared_ptr<const detail::Handle> view)
      : state_(std::move(state)), view_(std::move(view)) {}

  std::shared_ptr<detail::TextureState> state_;
  std::shared_ptr<const detail::Handle> view_;
};

/// The values are WebGPU's.
struct SamplerOptions {
  /// "nearest" or "linear".
  std::string filter = "nearest";
  /// "clamp-to-edge", "repeat" or "mirror-repeat".
  std::string address = "clamp-to-edge";
  /// Such as "less", for a `sampler_comparison`.
  std::string compare{};
  /// Where these are empty, `filter` and `address` serve between levels and on the other axes too.
  std::string mip_filter{};
  std::string address_v{};
  std::string address_w{};
};

/// How a kernel samples textures. It may be used on any device.
class QUIRE_API Sampler {
 public:
  explicit Sampler(const SamplerOptions& options = {});

 private:
  friend class Binding;

  std::shared_ptr<const detail::Handle> handle_;
};

}  // namespace quire
