// The backend on Vulkan.

#include <algorithm>
#include <atomic>
#include <cstring>
#include <list>

#include "backend/native/background.hpp"
#include "backend/native/host.hpp"
#include "backend/native/memory.hpp"
#include "backend/vulkan/cuda_link.hpp"
#include "backend/vulkan/sharing.hpp"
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
  explicit Session(std::shared_ptr<Device> opened) : device(std::move(opened)) {}
  ~Session() {
    cuda.reset();
    device->wait_until_idle();
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  std::shared_ptr<Device> device;
  Layout layout{*device};
  Samplers samplers{*device};
  Submitter submitter{*device, layout};
  /// Made when it is first needed.
  std::optional<CudaLink> cuda;
};

/// What a compiler's thread is given, and what it leaves.
struct Compilation {
  void run(const Session& session) {
    const auto began = std::chrono::steady_clock::now();
    try {
      built = std::make_shared<Built>(*session.device, session.layout, shader);
    } catch (const vk::SystemError& error) {
      result = {nullptr, error.what(), is_out_of_memory(error)};
      if (error.code() == vk::Result::eErrorDeviceLost) loss = std::current_exception();
    } catch (const std::bad_alloc& error) {
      result = {nullptr, error.what(), true};
    }
    result.time = std::chrono::steady_clock::now() - began;
  }

  Shader shader;
  std::shared_ptr<Built> built{};
  Compiled result{};
  std::exception_ptr loss{};
};

class VulkanBackend final : public Backend {
 public:
  explicit VulkanBackend(const std::shared_ptr<Device>& device)
      : session_(std::make_shared<Session>(device)), description_(device->physical().description) {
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
    compilers_.abandon();
  }

  [[nodiscard]] u64 spare_bytes() const override {
    if (!is_discrete()) return Backend::spare_bytes();
    // The driver needs some for pipelines and for kernels' local variables.
    const u64 bytes = spare_device_bytes(*device());
    return bytes - bytes / 32;
  }

  void allocate(u64 bytes, Usage usage, Callback<std::shared_ptr<Buffer>> done) override {
    if (usage == Usage::immediates) return done(std::make_shared<ImmediateBuffer>(bytes));
    make<DeviceBuffer>(done, bytes, heap_for(usage), usage == Usage::page);
  }

  void allocate(const TextureShape& shape, Callback<std::shared_ptr<Texture>> done) override {
    make<DeviceTexture>(done, shape,
                        description_.capabilities.textures.uses[index_of(*shape.format)]);
  }

  void compile(const Shader& shader, Callback<Compiled> done) override {
    if (failed_) return;
    const auto job = std::make_shared<Compilation>(Compilation{shader});
    compilers_.start([job, &session = *session_] { job->run(session); },
                     [this, job, done = std::move(done)] {
                       if (job->loss) attempt([&] { std::rethrow_exception(job->loss); });
                       if (job->built) {
                         job->result.pipeline = std::make_shared<ComputePipeline>(
                             device(), std::move(job->built), job->shader);
                       }
                       if (!failed_) done(std::move(job->result));
                     });
  }

  std::shared_ptr<BindGroup> bind(const std::shared_ptr<Pipeline>& pipeline,
                                  std::span<const Region> regions,
                                  std::span<const BoundHandle> handles) override {
    std::shared_ptr<BindGroup> group;
    attempt([&] {
      group =
          std::make_shared<Arguments>(device(), std::static_pointer_cast<ComputePipeline>(pipeline),
                                      regions, handles, session_->samplers);
    });
    return group;
  }

  std::shared_ptr<Buffer> wrap(const sharing::ForeignBuffer& foreign) override {
    auto buffer = std::make_shared<DeviceBuffer>(device(), foreign);
    // Shaders take the start of an array to be aligned for any vector.
    return buffer->memory->address() % 16 == 0 ? buffer : nullptr;
  }

  std::shared_ptr<Texture> wrap(const sharing::ForeignTexture& foreign) override {
    return std::make_shared<DeviceTexture>(device(), foreign);
  }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    std::memcpy(static_cast<ImmediateBuffer&>(buffer).words.data(), bytes.data(), bytes.size());
  }

  [[nodiscard]] bool are_urgent(std::span<const Command> commands) const override {
    return !failed_ && session_->cuda && session_->cuda->uses_shared_memory(commands);
  }

  void submit(std::span<const Command> commands, Callback<> finished) override {
    const auto send = [&] { session_->submitter.submit(commands); };
    if (attempt([&] { session_->cuda ? session_->cuda->order(commands, send) : send(); }))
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
    const auto look = [&] {
      device()->look();
      if (session_->cuda) session_->cuda->watch();
    };
    if (!attempt(look)) return;
    compilers_.poll();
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

  [[nodiscard]] const std::shared_ptr<Device>& device() const { return session_->device; }
  CudaLink& cuda_link() {
    return session_->cuda ? *session_->cuda : session_->cuda.emplace(*device());
  }

 private:
  struct Pending {
    Tickets tickets;
    Callback<> callback;
  };

  [[nodiscard]] bool is_discrete() const {
    return description_.adapter.kind == Adapter::Kind::discrete;
  }

  /// Gives `done` null if memory is short.
  template <class T>
  void make(const auto& done, const auto&... arguments) {
    std::shared_ptr<T> made;
    const bool survived = attempt([&] {
      try {
        made = std::make_shared<T>(device(), arguments...);
      } catch (const vk::SystemError& error) {
        if (!is_out_of_memory(error)) throw;
      }
    });
    if (survived) done(std::move(made));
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
  native::Background compilers_;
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

std::shared_ptr<Backend> open_device(const Physical& physical, VkDevice device, VkQueue queue) {
  try {
    return std::make_shared<VulkanBackend>(std::make_shared<Device>(physical, device, queue));
  } catch (const vk::SystemError& error) {
    fail("'{}' could not be opened: {}", physical.description.adapter.name, error.what());
  }
}

native::Candidates find_adapters_for(const Terms& terms) {
  native::Candidates found{.reason = "no device has Vulkan 1.2 with buffer addresses",
                           .complete = os::has_only_vulkan()};
  try {
    const auto instance = std::make_shared<Instance>(terms.is_shared);
    keep_drivers_loaded(instance);
    for (const vk::raii::PhysicalDevice& handle : instance->handle.enumeratePhysicalDevices()) {
      const std::variant inspected = inspect(instance, handle, terms);
      if (const auto* physical = std::get_if<Physical>(&inspected)) {
        found.all.push_back({physical->description.adapter,
                             std::bind_front(open_device, *physical, nullptr, nullptr)});
      } else {
        found.complete = false;
      }
    }
  } catch (const std::runtime_error& error) {
    found.reason = error.what();
  }
  return found;
}

}  // namespace

native::Candidates find_adapters() { return find_adapters_for({}); }

native::Candidates find_adapters_to_lend() { return find_adapters_for({.is_shared = true}); }

std::shared_ptr<Backend> adopt(const quire::vulkan::Handles& borrowed,
                               const VkDeviceCreateInfo& made_with) {
  const auto instance =
      std::make_shared<Instance>(borrowed.get_instance_proc_addr, borrowed.instance);
  // An instance that asked for an older version holds its devices to that, whatever they say.
  if (instance->handle.getDispatcher()->vkGetDeviceProcAddr(borrowed.device, "vkWaitSemaphores") ==
      nullptr)
    fail("the application's device was made without Vulkan 1.2, which quire needs");
  const std::variant inspected = inspect(
      instance, {instance->handle, borrowed.physical_device},
      {true, reinterpret_cast<const vk::DeviceCreateInfo*>(&made_with), borrowed.queue_family});
  if (const auto* missing = std::get_if<std::string>(&inspected))
    fail("the application's device was made without {}, which quire needs", *missing);
  return open_device(std::get<Physical>(inspected), borrowed.device, borrowed.queue);
}

CudaLink& cuda_link_of(Backend& backend) {
  auto* const own = dynamic_cast<VulkanBackend*>(&backend.innermost());
  if (own == nullptr) fail("only the Vulkan backend can share memory with CUDA");
  return own->cuda_link();
}

Device* shared_device_of(Backend& backend) {
  const auto* own = dynamic_cast<VulkanBackend*>(&backend.innermost());
  return own != nullptr && own->device()->physical().is_shared ? own->device().get() : nullptr;
}

}  // namespace quire::backend::vulkan
