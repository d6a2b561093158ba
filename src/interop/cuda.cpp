#include "support/cuda.hpp"

#include <list>
#include <mutex>

#include "backend/vulkan/cuda_link.hpp"
#include "interop/shared.hpp"
#include "plan/aliases.hpp"

namespace quire::cuda {

using backend::vulkan::CudaLink;
using detail::Access;
using runtime::Runtime;
using runtime::Task;
using runtime::View;

namespace {

/// Vulkan's errors end the device. CUDA's are the call's.
template <class Call>
void with_link(Runtime& runtime, const Call& call) {
  runtime.context.scheduler.check();
  try {
    call(backend::vulkan::cuda_link_of(*runtime.context.backend));
  } catch (const vk::SystemError& error) {
    if (error.code() == vk::Result::eErrorTooManyObjects)
      fail(Error::Kind::memory, "no more files can be opened, and CUDA needs one: {}",
           error.what());
    runtime.context.scheduler.fail(error.what());
    runtime.context.scheduler.check();
  }
}

u64 packed_bytes(const Strided& tensor) {
  u64 bytes = tensor.item_bytes;
  for (const Strided::Axis& axis : tensor.axes) bytes = checked_product(bytes, axis.count);
  return bytes;
}

Future<> start_copy(Direction direction, const AnyArray& array, const Strided& tensor,
                    Stream next) {
  const auto copy = [direction, view = Access::view(array), tensor,
                     next](Runtime& runtime) -> Task<> {
    if (view.bytes() != packed_bytes(tensor))
      fail("an array of {} bytes is no match for a tensor of {}", view.bytes(),
           packed_bytes(tensor));
    if (view.bytes() == 0) co_return;
    runtime.queue.submit();
    with_link(runtime, [&](CudaLink& link) { link.copy(direction, view.region(), tensor, next); });
    runtime.context.stats.bytes_copied += view.bytes();
    // As work in flight, the wait for CUDA is not taken for part of a kernel's time.
    if (direction == Direction::from_tensor) runtime.queue.submit([] {});
  };
  return Access::stoppable(Access::start(Access::state(array).engine, copy));
}

bool is_in_one_buffer(const runtime::Region& region) {
  return std::ranges::all_of(
      region, [&](const runtime::Slice& slice) { return slice.buffer == region.front().buffer; });
}

/// The runtime's side of a Share.
struct Pin {
  Pin() = default;
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin() {
    if (link == nullptr) return;
    link->unshare(*slice.buffer);
    --storage->share_count;
  }

  Task<> take(Runtime& runtime, const View& view, Stream next) {
    if (view.bytes() == 0) co_return;
    if (!is_in_one_buffer(view.region())) co_await view.storage->join(runtime);
    runtime.queue.submit();
    storage = view.storage;
    slice = {view.region().front().buffer, view.region().front().offset, view.bytes()};
    with_link(runtime, [&](CudaLink& found) {
      address = found.share(slice, next);
      link = &found;
    });
    ++storage->share_count;
  }

  std::shared_ptr<runtime::Storage> storage;
  runtime::Slice slice;
  u64 address = 0;
  CudaLink* link = nullptr;
};

/// All the shares that there are. It outlasts any thread that drops one at exit.
struct Register {
  std::mutex mutex;
  std::list<Share> shares;
};

Register& all_shares() {
  static Register& only = *new Register;
  return only;
}

std::shared_ptr<const Share> registered(Share share, std::shared_ptr<detail::Held<Pin>> pin) {
  Register& all = all_shares();
  const std::scoped_lock lock(all.mutex);
  const auto entry = all.shares.insert(all.shares.end(), std::move(share));
  return {&*entry, [entry, pin = std::move(pin), &all](const Share*) {
            // To drop the array takes its device's lock, so that comes after this one's end.
            std::list<Share> taken;
            const std::scoped_lock later(all.mutex);
            taken.splice(taken.end(), all.shares, entry);
          }};
}

}  // namespace

int ordinal_of(const Device& device) {
  // It takes no turn, so that it does not wait for a job.
  const auto lock = Access::engine(device)->lock();
  try {
    return backend::vulkan::cuda_link_of(interop::backend_of(device)).ordinal();
  } catch (const vk::SystemError& error) {
    fail("Vulkan could not share a semaphore with CUDA: {}", error.what());
  }
}

bool overlap(const Strided& a, const Strided& b) { return plan::share_bytes(a, b); }

bool overlaps_itself(const Strided& tensor) { return plan::overlaps_itself(tensor); }

Future<> copy_in(const AnyArray& array, const Strided& tensor, Stream next) {
  const Future<> resized =
      detail::resize_for_overwrite(array, packed_bytes(tensor) / array.element().bytes);
  return Access::stoppable(
      Access::after({resized}, start_copy(Direction::from_tensor, array, tensor, next)));
}

Future<> copy_out(const AnyArray& array, const Strided& tensor, Stream next) {
  return start_copy(Direction::to_tensor, array, tensor, next);
}

Future<std::shared_ptr<const Share>> share(const AnyArray& array, Stream next) {
  const std::shared_ptr<detail::Engine>& engine = Access::state(array).engine;
  const auto held = std::make_shared<detail::Held<Pin>>(engine, std::make_shared<Pin>());
  const auto take = [pin = held->object, view = Access::view(array), next](Runtime& runtime) {
    return pin->take(runtime, view, next);
  };
  return Access::stoppable(Access::start(engine, take)).transform([array, held] {
    return registered({array, held->object->address, held->object->slice.bytes}, held);
  });
}

std::optional<AnyArray> shared_at(const Device& device, u64 address, u64 bytes) {
  Register& all = all_shares();
  const std::scoped_lock lock(all.mutex);
  for (const Share& share : all.shares) {
    const AnyArray& array = share.array;
    // It may have shrunk since.
    const u64 end = share.address + std::min(share.bytes, array.size() * array.element().bytes);
    if (Access::state(array).engine == Access::engine(device) && address >= share.address &&
        address + bytes <= end) {
      return array.view(Element{}).slice(address - share.address, bytes);
    }
  }
  return std::nullopt;
}

std::vector<Strided> shared_parts(const AnyArray& array) {
  const u64 first = Access::view(array).window.offset;
  const u64 end = first + array.size() * array.element().bytes;
  std::vector<Strided> parts;
  Register& all = all_shares();
  const std::scoped_lock lock(all.mutex);
  for (const Share& share : all.shares) {
    if (Access::state(share.array).object != Access::state(array).object) continue;
    const u64 start = Access::view(share.array).window.offset;
    const u64 low = std::max(first, start);
    const u64 high = std::min(end, start + share.bytes);
    if (low < high) parts.push_back({share.address + (low - start), high - low});
  }
  return parts;
}

}  // namespace quire::cuda
