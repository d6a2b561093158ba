// The backend on Vulkan.

#include <algorithm>
#include <atomic>
#include <cstring>
#include <list>

#include "backend/native/drivers.hpp"
#include "backend/native/host.hpp"
#include "backend/native/memory.hpp"
#include "backend/vulkan/submitter.hpp"
#include "support/host_memory.hpp"
#include "support/process.hpp"

namespace quire::backend::vulkan {

namespace {

/// The limit on a device that another program has filled, which may not last.
constexpr u64 least_memory_bytes = 256 * mebibyte;

bool is_out_of_memory(const vk::SystemError& error) {
  return error.code() == vk::Result::eErrorOutOfDeviceMemory ||
         error.code() == vk::Result::eErrorOutOfHostMemory ||
         error.code() == vk::Result::eErrorTooManyObjects;
}

Heap heap_for(Usage usage) {
  return usage == Usage::page || usage == Usage::control ? Heap::device : Heap::host;
}

/// What must outlive the device's work.
struct Session {
  explicit Session(const Physical& physical) : device(std::make_shared<Device>(physical)) {}
  ~Session() { device->wait_until_idle(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  std::shared_ptr<Device> device;
  Layout layout{*device};
  Submitter submitter{*device, layout};
};

class VulkanBackend final : public Backend {
 public:
  explicit VulkanBackend(const Physical& physical)
      : session_(std::make_shared<Session>(physical)), description_(physical.description) {
    const u64 host_bytes = native::machine_memory_bytes() / 2;
    description_.memory_bytes =
        is_discrete() ? std::max(spare_bytes(), least_memory_bytes) : host_bytes;
    description_.capabilities.spill_bytes = host_bytes;
  }

  [[nodiscard]] const Description& description() const override { return description_; }
  void on_failure(Callback<std::string> handler) override { on_failure_ = std::move(handler); }

  void abandon() override {
    failed_ = true;
    // Freeing it would wait for work that may never end.
    leak(session_);
  }

  [[nodiscard]] u64 spare_bytes() const override {
    if (!is_discrete()) return Backend::spare_bytes();
    // The driver needs some for pipelines and for kernels' local variables.
    const u64 bytes = spare_device_bytes(*device());
    return bytes - bytes / 32;
  }

  void allocate(u64 bytes, Usage usage, Callback<std::shared_ptr<Buffer>> done) override {
    if (usage == Usage::immediates) return done(std::make_shared<ImmediateBuffer>(bytes));
    std::shared_ptr<Buffer> buffer;
    const bool survived = attempt([&] {
      try {
        buffer = std::make_shared<DeviceBuffer>(device(), bytes, heap_for(usage));
      } catch (const vk::SystemError& error) {
        if (!is_out_of_memory(error)) throw;
      }
    });
    if (survived) done(std::move(buffer));
  }

  void compile(const Shader& shader, Callback<Compiled> done) override {
    if (failed_) return;
    Compiled compiled;
    std::exception_ptr failure;
    native::on_large_stack([&] {
      try {
        compiled.pipeline = std::make_shared<ComputePipeline>(device(), session_->layout, shader);
      } catch (const vk::SystemError& error) {
        compiled = {nullptr, error.what(), is_out_of_memory(error)};
        if (error.code() == vk::Result::eErrorDeviceLost) failure = std::current_exception();
      } catch (const std::bad_alloc& error) {
        compiled = {nullptr, error.what(), true};
      }
    });
    if (failure) {
      attempt([&] { std::rethrow_exception(failure); });
    } else {
      done(std::move(compiled));
    }
  }

  std::shared_ptr<BindGroup> bind(const std::shared_ptr<Pipeline>& pipeline,
                                  std::span<const Region> regions) override {
    std::shared_ptr<BindGroup> group;
    attempt([&] {
      group = std::make_shared<Arguments>(
          device(), std::static_pointer_cast<ComputePipeline>(pipeline), regions);
    });
    return group;
  }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    std::memcpy(static_cast<ImmediateBuffer&>(buffer).words.data(), bytes.data(), bytes.size());
  }

  void submit(std::span<const Command> commands, Callback<> finished) override {
    if (attempt([&] { session_->submitter.submit(commands); }))
      pending_.push_back({device()->submitted(), std::move(finished)});
  }

  // Staging is always mapped.
  void map(Buffer& staging, u64 /*bytes*/, Callback<> mapped) override {
    pending_.push_back({session_->submitter.users_of(staging), std::move(mapped)});
  }
  void unmap(Buffer& /*staging*/) override {}

  bool fill(Buffer& mapped, u64 offset, const HostArray& from) override {
    native::copy_in_parallel(on_device(&mapped).memory->mapped() + offset, bytes_of(from).data(),
                             from.bytes);
    return true;
  }

  bool drain(Buffer& mapped, u64 offset, const HostArray& into) override {
    native::copy_in_parallel(bytes_of(into).data(), on_device(&mapped).memory->mapped() + offset,
                             into.bytes);
    return true;
  }

  bool zero(const HostArray& memory) override {
    std::ranges::fill(bytes_of(memory), std::byte{});
    return true;
  }

  void poll() override {
    if (!attempt([&] { device()->look(); })) return;
    // A callback may poll again, so the search starts afresh after each. It may also submit, so the
    // rounds are counted, or a fast device would keep this going for the whole of a long job.
    for (std::size_t rounds = pending_.size(); rounds > 0 && !failed_; --rounds) {
      const auto next = std::ranges::find_if(
          pending_, [&](const Pending& one) { return device()->has_finished(one.tickets); });
      if (next == pending_.end()) break;
      const Callback<> callback = std::move(next->callback);
      pending_.erase(next);
      callback();
    }
  }

 private:
  struct Pending {
    Tickets tickets;
    Callback<> callback;
  };

  [[nodiscard]] const std::shared_ptr<Device>& device() const { return session_->device; }
  [[nodiscard]] bool is_discrete() const {
    return description_.adapter.kind == Adapter::Kind::discrete;
  }

  /// Any error that `call` lets out is the end of the device.
  bool attempt(auto&& call) {
    if (failed_) return false;
    try {
      call();
    } catch (const std::exception& error) {
      failed_ = true;
      on_failure_(error.what());
    }
    return !failed_;
  }

  std::shared_ptr<Session> session_;
  Description description_;
  std::list<Pending> pending_;
  Callback<std::string> on_failure_;
  bool failed_ = false;
};

/// The loader unloads a driver with its last instance, and NVIDIA's can be loaded only a few dozen
/// times. The first few are still unloaded, so that a process may list adapters and then fork.
void keep_drivers_loaded(const std::shared_ptr<Instance>& instance) {
  constexpr u64 loads = 8;
  static std::atomic<u64> count = 0;
  if (++count == loads) leak(instance);
}

std::shared_ptr<Backend> open_device(const Physical& physical) {
  try {
    return std::make_shared<VulkanBackend>(physical);
  } catch (const vk::SystemError& error) {
    fail("'{}' could not be opened: {}", physical.description.adapter.name, error.what());
  }
}

}  // namespace

native::Candidates find_adapters() {
  native::Candidates found{.reason = "no device has Vulkan 1.2 with buffer addresses"};
#ifdef __linux__
  // Elsewhere there are adapters that have no Vulkan driver.
  found.complete = true;
#endif
  try {
    const auto instance = std::make_shared<Instance>();
    keep_drivers_loaded(instance);
    for (const vk::raii::PhysicalDevice& handle : instance->handle.enumeratePhysicalDevices()) {
      if (const std::optional physical = inspect(instance, handle)) {
        found.all.push_back(
            {physical->description.adapter, std::bind_front(open_device, *physical)});
      } else {
        found.complete = false;
      }
    }
  } catch (const std::runtime_error& error) {
    found.reason = error.what();
  }
  return found;
}

}  // namespace quire::backend::vulkan
