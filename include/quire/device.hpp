#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <quire/array.hpp>
#include <quire/kernel.hpp>
#include <quire/mirror.hpp>

namespace quire {

/// A zero leaves the choice to quire.
struct DeviceOptions {
  /// Part of an adapter's name, or its index in `adapters()`. The default is the variable
  /// QUIRE_DEVICE, or else the best adapter.
  std::string adapter{};
  /// The most that a page may hold.
  std::uint64_t page_bytes = 0;
  /// The most device memory that pages and textures may take. Natively the default is nearly all of
  /// a discrete GPU's, or else half of the machine's or the container's.
  std::uint64_t memory_limit = 0;
  /// These two make the device act as a smaller one.
  std::uint32_t max_workgroups = 0;
  std::uint32_t max_storage_buffers = 0;
  /// The device is given up as lost if it has work and finishes none for this long.
  Seconds timeout{};
  /// Told each warning, once for a kernel and cause, by whoever takes the call's result. The
  /// default writes to standard error.
  std::function<void(const std::string&)> on_warning{};
  /// "vulkan" or "webgpu". The default is the variable QUIRE_BACKEND, or else Vulkan wherever it
  /// can drive the adapter. A browser has only WebGPU.
  std::string backend{};
  /// As `on_warning`, for each line that a kernel prints. The default writes to standard output.
  std::function<void(const std::string&)> on_print{};
};

struct Adapter {
  enum class Kind : std::uint8_t { discrete, integrated, other, cpu };

  std::string name;
  std::string driver;
  Kind kind = Kind::other;
  /// Of "f16", "f64", "i64", "atomic64", "subgroups" and "timestamps".
  std::vector<std::string> features;
  /// "vulkan" or "webgpu".
  std::string backend{};
};

/// As the enumerator is spelled.
QUIRE_API std::string_view name_of(Adapter::Kind kind);

/// The adapters of this machine, the best first. A browser lists none.
QUIRE_API std::vector<Adapter> adapters();

/// The limits in force: the adapter's, lowered by the options.
struct Limits {
  std::uint64_t page_bytes = 0;
  /// 0 where only the hardware limits it.
  std::uint64_t memory_limit = 0;
  std::uint32_t max_workgroups = 0;
  std::uint32_t max_storage_buffers = 0;
  std::uint32_t max_workgroup_invocations = 0;
  std::uint32_t max_workgroup_bytes = 0;
};

struct Stats {
  std::uint64_t bytes_uploaded = 0;
  std::uint64_t bytes_downloaded = 0;
  /// From one place on the device to another.
  std::uint64_t bytes_copied = 0;
  /// Device memory in pages and textures, with those kept for reuse, and the most that it has been.
  std::uint64_t bytes_allocated = 0;
  std::uint64_t peak_bytes_allocated = 0;
  /// Host memory that transfers pass through.
  std::uint64_t staging_bytes = 0;
  std::uint64_t dispatches = 0;
  std::uint64_t pipelines_compiled = 0;
};

/// A GPU, or a CPU driver where there is none. Calls on a device, its arrays and its kernels take
/// effect in the order they were made, from any thread.
class QUIRE_API Device {
 public:
  Device() : Device(DeviceOptions{}) {}
  explicit Device(const DeviceOptions& options) : Device(open_async(options).get()) {}
  // Calls that may be awaited have overloads, since GCC 12 destroys a default argument twice there.
  static Future<Device> open_async() { return open_async({}); }
  static Future<Device> open_async(const DeviceOptions& options);

  [[nodiscard]] const Adapter& adapter() const;
  [[nodiscard]] Limits limits() const;
  [[nodiscard]] Stats stats() const;

  [[nodiscard]] Kernel compile(std::string_view source, const CompileOptions& options = {}) const {
    return compile_async(source, options).get();
  }
  Future<Kernel> compile_async(std::string_view source) const { return compile_async(source, {}); }
  Future<Kernel> compile_async(std::string_view source, const CompileOptions& options) const;

  /// An array of zeros.
  template <Plain T>
  [[nodiscard]] Array<T> array(std::uint64_t count = 0) const {
    return array_async<T>(count).get();
  }
  template <Plain T>
  Future<Array<T>> array_async(std::uint64_t count = 0) const {
    const Array<T> array(*this);
    return array.resize_async(count).transform([array] { return array; });
  }

  template <HostRange R>
  [[nodiscard]] auto upload(const R& values) const {
    return upload_async(values).get();
  }
  template <HostRange R>
  [[nodiscard]] auto upload_async(const R& values) const {
    const Array<std::ranges::range_value_t<R>> array(*this);
    return array.append_async(values).transform([array] { return array; });
  }

  template <Plain T>
  [[nodiscard]] Mirror<T> mirror(std::uint64_t count = 0, MirrorOptions options = {}) const {
    return Mirror<T>(*this, count, options);
  }

  /// A texture of zeros, in a format that has WebGPU's name, such as "rgba8unorm".
  [[nodiscard]] Texture texture(const Extent& size, std::string_view format,
                                TextureOptions options = {}) const {
    return texture_async(size, format, options).get();
  }
  Future<Texture> texture_async(const Extent& size, std::string_view format,
                                TextureOptions options = {}) const;

  [[nodiscard]] static Sampler sampler(const SamplerOptions& options = {}) {
    return Sampler(options);
  }

  /// Hands the device all the work called for so far, which otherwise starts within milliseconds.
  void submit() const { submit_async().get(); }
  Future<> submit_async() const;

  /// Waits until all the work called for so far is done.
  void wait() const { wait_async().get(); }
  Future<> wait_async() const;

  bool operator==(const Device&) const = default;

 private:
  friend struct detail::Access;

  explicit Device(std::shared_ptr<detail::Engine> engine) : engine_(std::move(engine)) {}

  std::shared_ptr<detail::Engine> engine_;
};

}  // namespace quire
