#include "backend/cuda/context.hpp"

#include <algorithm>
#include <bit>

#include "embedded/strided_copy.hpp"
#include "os/process.hpp"
#include "support/process.hpp"

namespace quire::backend::cuda {

namespace {

/// Makes a context the thread's own for a while, and keeps the calls that are made meanwhile from
/// spoiling a graph that another thread is capturing. If it fails, so do they.
class Current {
 public:
  explicit Current(Handle context)
      : is_pushed_(driver().push_context.attempt(context) == Status::success) {
    driver().exchange_capture_mode.attempt(&mode_);
  }
  ~Current() {
    driver().exchange_capture_mode.attempt(&mode_);
    if (Handle popped = nullptr; is_pushed_) driver().pop_context.attempt(&popped);
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;

 private:
  bool is_pushed_;
  int mode_ = relaxed_capture;
};

int device_numbered(int ordinal) {
  int device = 0;
  driver().get_device(&device, ordinal);
  return device;
}

int ordinal_of(const Uuid& gpu) {
  driver().initialize(0);
  ExitDelay::arm();
  int count = 0;
  driver().count_devices(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    Uuid found{};
    driver().get_uuid(&found, device_numbered(ordinal));
    if (found == gpu) return ordinal;
  }
  fail("CUDA does not see quire's GPU; CUDA_VISIBLE_DEVICES may hide it");
}

template <class Import>
Handle import_file(Function<Handle*, const Import*> import, const Import& what) {
  Handle imported = nullptr;
  const Status status = import.attempt(&imported, &what);
  if (status != Status::success) os::close_descriptor(what.file.descriptor);
  require(status, import.name);
  return imported;
}

/// The parameter of strided_copy.ptx.
struct StridedCopy {
  u64 packed = 0;
  u64 tensor = 0;
  /// In units.
  u64 first = 0;
  u64 count = 0;
  u32 unit_bytes = 0;
  u32 is_outward = 0;
  u64 axis_count = 0;
  /// The innermost first. With two places or more on each, no tensor has more.
  std::array<Strided::Axis, 64> axes{};
};

/// The tensor as units that the GPU can load, on as few axes as will do.
StridedCopy units_of(const Strided& tensor, u64 alignment) {
  alignment |= tensor.address | tensor.item_bytes | sizeof(u64);
  for (const Strided::Axis& axis : tensor.axes) alignment |= static_cast<u64>(axis.stride);
  StridedCopy job{.tensor = tensor.address, .unit_bytes = 1U << std::countr_zero(alignment)};
  const auto add = [&](const Strided::Axis& axis) {
    if (axis.count == 1) return;
    Strided::Axis* const inner = job.axis_count > 0 ? &job.axes[job.axis_count - 1] : nullptr;
    if (inner != nullptr && axis.stride == inner->stride * static_cast<i64>(inner->count)) {
      inner->count *= axis.count;
    } else {
      job.axes.at(job.axis_count++) = axis;
    }
  };
  add({tensor.item_bytes / job.unit_bytes, job.unit_bytes});
  std::for_each(tensor.axes.rbegin(), tensor.axes.rend(), add);
  return job;
}

}  // namespace

Context::Context(const Uuid& gpu) : ordinal_(ordinal_of(gpu)) {
  driver_.retain_context(&context_, device_numbered(ordinal_));
  const Current current(context_);
  all_done_ = make_event();
  own_done_ = make_event();
}

Owned Context::own(Handle object, Function<Handle> destroy) const {
  return {object, [context = context_, destroy](Handle last) {
            const Current current(context);
            destroy.attempt(last);
          }};
}

Owned Context::make_event() const {
  Handle event = nullptr;
  driver_.create_event(&event, untimed_event);
  return own(event, driver_.destroy_event);
}

Owned Context::import_semaphore(int file) const {
  const Current current(context_);
  return own(import_file(driver_.import_semaphore, {.file = {file}}), driver_.destroy_semaphore);
}

Mapping Context::import_memory(int file, u64 bytes, bool is_dedicated) const {
  const Current current(context_);
  const MemoryImport what{
      .file = {file}, .bytes = bytes, .flags = is_dedicated ? dedicated_memory : 0};
  Mapping mapping{own(import_file(driver_.import_memory, what), driver_.destroy_memory)};
  const MappedRange all{.bytes = bytes};
  driver_.map_memory(&mapping.address, mapping.memory.get(), &all);
  mapping.mapped = {nullptr, [context = context_, address = mapping.address](void*) {
                      const Current later(context);
                      driver().unmap_memory.attempt(address);
                    }};
  return mapping;
}

Owned Context::until_idle(Owned object) const {
  return {object.get(), [context = context_, object](void*) mutable {
            const Current current(context);
            driver().synchronize_context.attempt();
            object.reset();
          }};
}

void Context::follow_all() const {
  const Current current(context_);
  if (driver_.record_context.attempt == nullptr) return driver_.synchronize_context();
  driver_.record_context(context_, all_done_.get());
  driver_.hold_stream(stream_, all_done_.get(), 0);
}

void Context::lead_all() const {
  const Current current(context_);
  if (driver_.hold_context.attempt == nullptr) return driver_.synchronize_context();
  driver_.record_event(own_done_.get(), stream_);
  driver_.hold_context(context_, own_done_.get());
}

void Context::wait(const Owned& semaphore, u64 value, Stream next) const {
  const Current current(context_);
  Handle handle = semaphore.get();
  const SemaphoreValue point{value};
  driver_.wait(&handle, &point, 1, stream_);
  if (next > default_stream) driver_.wait(&handle, &point, 1, sharing::from_handle<Handle>(next));
}

void Context::signal(const Owned& semaphore, u64 value) const {
  const Current current(context_);
  Handle handle = semaphore.get();
  const SemaphoreValue point{value};
  driver_.signal(&handle, &point, 1, stream_);
}

void Context::copy(Direction direction, u64 packed, u64 bytes, const Strided& tensor, u64 offset) {
  const Current current(context_);
  const bool is_outward = direction == Direction::to_tensor;
  if (quire::cuda::is_contiguous(tensor)) {
    const u64 place = tensor.address + offset;
    return driver_.copy(is_outward ? place : packed, is_outward ? packed : place, bytes, stream_);
  }
  if (!module_) {
    Handle loaded = nullptr;
    driver_.load_module(&loaded, std::string(embedded::strided_copy).c_str());
    module_ = own(loaded, driver_.unload_module);
  }
  Handle kernel = nullptr;
  driver_.find_kernel(&kernel, module_.get(), "strided_copy");

  StridedCopy job = units_of(tensor, packed | bytes | offset);
  job.packed = packed;
  job.first = offset / job.unit_bytes;
  job.count = bytes / job.unit_bytes;
  job.is_outward = is_outward ? 1 : 0;
  constexpr u32 block_threads = 256;
  void* parameter = &job;
  driver_.launch(kernel, narrow<u32>(divide_up(job.count, block_threads)), 1, 1, block_threads, 1,
                 1, 0, stream_, &parameter, nullptr);
}

void Context::check() const {
  const Current current(context_);
  const Status status = driver_.query_event.attempt(all_done_.get());
  if (status != Status::not_ready) require(status, "work that quire was waiting for");
}

bool Context::finish() const noexcept {
  const Current current(context_);
  return driver_.synchronize_context.attempt() == Status::success;
}

}  // namespace quire::backend::cuda
