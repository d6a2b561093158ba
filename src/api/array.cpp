#include <algorithm>
#include <cstring>

#include "api/access.hpp"

namespace quire {

using detail::Access;
using runtime::Region;
using runtime::Runtime;
using runtime::Storage;
using runtime::Task;
using runtime::View;

namespace {

Element checked(Element element) {
  if (element.bytes == 0) fail("an element cannot have 0 bytes");
  return element;
}

/// Raw bytes go with any type.
void check_type(Element array, Element given, u64 bytes) {
  const bool scalars_differ =
      array.scalar != given.scalar && array.scalar != Scalar::none && given.scalar != Scalar::none;
  if (given == Element{} ? bytes % array.bytes != 0
                         : given.bytes != array.bytes || scalars_differ) {
    fail("the array holds {}, but was given {} bytes of {}", plan::describe(array), bytes,
         plan::describe(given));
  }
}

/// The limit is on elements, which raw bytes are not yet.
u64 bytes_for(Element element, u64 count) {
  const u64 most = element == Element{} ? u64{1} << 48 : u32_max;
  if (count > most) fail("{} elements are over the limit of {} for an array", count, most);
  return count * element.bytes;
}

void check_range(u64 first, u64 count, u64 size) {
  if (first > size || count > size - first) {
    fail("{} elements from index {} are out of range for an array of {}", count, first, size);
  }
}

Region range_for(const View& view, u64 first, const HostArray& host) {
  check_type(view.element, host.element, host.bytes);
  check_range(first, host.bytes / view.element.bytes, view.bytes() / view.element.bytes);
  return view.storage->region(view.window.offset + first * view.element.bytes, host.bytes);
}

const std::shared_ptr<detail::SharedStorage>& whole_storage(const AnyArray& array) {
  if (Access::view(array).window.bytes) fail("a slice cannot change its size");
  if (Access::state(array).object->is_foreign())
    fail("an application's buffer cannot change its size");
  return Access::state(array).object;
}

/// Each index with its place in the list, so that sorting puts the last of a repeat last.
std::vector<u64> numbered_indices(const HostArray& indices, u64 size) {
  const Scalar scalar = indices.element.scalar;
  if (scalar < Scalar::i8 || scalar > Scalar::u64 || indices.element.bytes != bytes_of(scalar)) {
    fail("indices must be integers, not {}", plan::describe(indices.element));
  }
  const bool is_signed = name_of(scalar).starts_with('i');
  const std::size_t width = indices.element.bytes;
  const std::span<const std::byte> bytes = bytes_of(indices);
  std::vector<u64> numbered(narrow<u32>(bytes.size() / width));
  for (std::size_t i = 0; i < numbered.size(); ++i) {
    u64 index = 0;
    std::memcpy(&index, &bytes[i * width], width);
    const i64 with_sign = static_cast<i64>(index << (64 - 8 * width)) >> (64 - 8 * width);
    if (is_signed && with_sign < 0)
      fail("index {} is out of range for an array of {}", with_sign, size);
    if (index >= std::min(size, u32_max + 1))
      fail("index {} is out of range for an array of {}", index, size);
    numbered[i] = index << 32 | i;
  }
  return numbered;
}

Task<> scatter(Runtime& runtime, const View& view, const HostArray& indices,
               const HostArray& values) {
  const std::size_t piece = view.element.bytes;
  check_type(view.element, values.element, values.bytes);
  co_await runtime.staging.settled(indices);
  co_await runtime.staging.settled(values);
  std::vector<u64> numbered = numbered_indices(indices, view.bytes() / piece);
  if (numbered.size() != values.bytes / piece) {
    fail("there are {} indices for {} values", numbered.size(), values.bytes / piece);
  }
  if (!std::ranges::is_sorted(numbered)) std::ranges::sort(numbered);
  std::vector<u32> targets;
  std::vector<std::byte> gathered;
  gathered.reserve(numbered.size() * piece);
  for (std::size_t i = 0; i < numbered.size(); ++i) {
    if (i + 1 < numbered.size() && numbered[i + 1] >> 32 == numbered[i] >> 32) continue;
    targets.push_back(static_cast<u32>(numbered[i] >> 32));
    const std::span value = bytes_of(values).subspan(static_cast<u32>(numbered[i]) * piece, piece);
    gathered.insert(gathered.end(), value.begin(), value.end());
  }
  co_await runtime.transfers.scatter(view.region(), view.element.bytes, targets, gathered);
}

}  // namespace

std::size_t detail::host_size(std::uint64_t count) { return narrow<std::size_t>(count); }

Future<> detail::start_resizing(const AnyArray& array, u64 bytes,
                                std::function<Task<>(Runtime&, Storage&)> change) {
  const std::shared_ptr<SharedStorage>& storage = whole_storage(array);
  ++storage->pending_resizes;
  storage->promised_bytes = bytes;
  // Runs when the operation is destroyed, whether or not it got as far as running.
  std::shared_ptr<void> keep_promise(nullptr, [storage](void*) {
    if (--storage->pending_resizes == 0) storage->promised_bytes = storage->bytes();
  });
  runtime::Operation operation = [storage, promise = std::move(keep_promise),
                                  change = std::move(change)](Runtime& runtime) {
    return change(runtime, *storage);
  };
  return Access::start(Access::state(array).engine, std::move(operation));
}

AnyArray::AnyArray(const Device& device, Element element) : element_(checked(element)) {
  const std::shared_ptr<detail::Engine>& engine = Access::engine(device);
  state_ = std::make_shared<detail::ArrayState>(
      engine, std::make_shared<detail::SharedStorage>(element.bytes, engine->capabilities()));
}

Device AnyArray::device() const { return Access::device(state_->engine); }

std::uint64_t AnyArray::size() const {
  return window_.bytes.value_or(state_->object->promised_bytes) / element_.bytes;
}

std::uint64_t AnyArray::capacity() const {
  u64 bytes = 0;
  state_->engine->with_runtime([&](Runtime&) { bytes = state_->object->capacity_bytes(); });
  return window_.bytes.value_or(bytes) / element_.bytes;
}

std::uint64_t AnyArray::page_count() const {
  u64 count = 0;
  state_->engine->with_runtime([&](Runtime&) {
    const u64 page = state_->object->page_bytes();
    const u64 bytes = size() * element_.bytes;
    count = bytes == 0 ? 0 : divide_up(window_.offset % page + bytes, page);
  });
  return count;
}

std::uint64_t AnyArray::generation() const {
  u64 generation = 0;
  state_->engine->with_runtime([&](Runtime&) { generation = state_->object->generation(); });
  return generation;
}

AnyArray AnyArray::view(Element element) const {
  const u64 bytes = size() * element_.bytes;
  if (bytes % checked(element).bytes != 0) {
    fail("an array of {} bytes cannot be seen as {}", bytes, plan::describe(element));
  }
  AnyArray other = *this;
  other.element_ = element;
  return other;
}

AnyArray AnyArray::slice(std::uint64_t first, std::uint64_t count) const {
  check_range(first, count, size());
  AnyArray part = *this;
  part.window_ = {window_.offset + first * element_.bytes, count * element_.bytes};
  return part;
}

Future<> AnyArray::resize_async(std::uint64_t count) const {
  const u64 bytes = bytes_for(element_, count);
  return detail::start_resizing(*this, bytes, [bytes](Runtime& runtime, Storage& storage) {
    return storage.resize(runtime, bytes);
  });
}

Future<> detail::resize_for_overwrite(const AnyArray& array, u64 count) {
  const u64 bytes = bytes_for(array.element(), count);
  return start_resizing(array, bytes, [bytes](Runtime& runtime, Storage& storage) -> Task<> {
    co_await storage.reserve(runtime, bytes, Storage::Growth::with_room);
    storage.set_bytes(bytes);
  });
}

Future<> AnyArray::append_async(HostArray values) const {
  check_type(element_, values.element, values.bytes);
  const u64 bytes = bytes_for(element_, size() + values.bytes / element_.bytes);
  return Access::stoppable(detail::start_resizing(
      *this, bytes, [values = std::move(values)](Runtime& runtime, Storage& storage) -> Task<> {
        const u64 old_bytes = storage.bytes();
        co_await storage.reserve(runtime, old_bytes + values.bytes, Storage::Growth::with_room);
        co_await runtime.transfers.upload(storage.region(old_bytes, values.bytes), values);
        storage.set_bytes(old_bytes + values.bytes);
      }));
}

Future<> AnyArray::reserve_async(std::uint64_t count) const {
  return Access::start(state_->engine, [storage = whole_storage(*this),
                                        bytes = bytes_for(element_, count)](Runtime& runtime) {
    return storage->reserve(runtime, bytes, Storage::Growth::exact);
  });
}

Future<> AnyArray::shrink_to_fit_async() const {
  return Access::start(state_->engine, [storage = whole_storage(*this)](Runtime& runtime) {
    return storage->shrink_to_fit(runtime);
  });
}

Future<> AnyArray::copy_from_async(const AnyArray& source) const {
  if (source.state_->engine != state_->engine) fail("the two arrays are on different devices");
  return Access::start(state_->engine,
                       [from = Access::view(source), to = Access::view(*this)](Runtime& runtime) {
                         check_type(to.element, from.element, from.bytes());
                         if (from.bytes() != to.bytes()) {
                           fail("an array of {} elements cannot be copied to one of {}",
                                from.bytes() / to.element.bytes, to.bytes() / to.element.bytes);
                         }
                         return runtime.transfers.copy(from.region(), to.region());
                       });
}

Future<> AnyArray::read_async(std::uint64_t first, HostArray into) const {
  return Access::stoppable(
      Access::start(state_->engine,
                    [view = Access::view(*this), first, into = std::move(into)](Runtime& runtime) {
                      return runtime.transfers.download(range_for(view, first, into), into);
                    }));
}

Future<> AnyArray::write_async(std::uint64_t first, HostArray values) const {
  return Access::stoppable(Access::start(
      state_->engine,
      [view = Access::view(*this), first, values = std::move(values)](Runtime& runtime) {
        return runtime.transfers.upload(range_for(view, first, values), values);
      }));
}

Future<> AnyArray::fill_async(HostArray value) const {
  check_type(element_, value.element, value.bytes);
  if (value.bytes != element_.bytes)
    fail("fill takes one element, not {}", value.bytes / element_.bytes);
  return Access::start(state_->engine,
                       [view = Access::view(*this), value = std::move(value)](Runtime& runtime) {
                         return runtime.transfers.fill(view.region(), value);
                       });
}

Future<> AnyArray::scatter_async(HostArray indices, HostArray values) const {
  return Access::stoppable(
      Access::start(state_->engine, [view = Access::view(*this), indices = std::move(indices),
                                     values = std::move(values)](Runtime& runtime) {
        return scatter(runtime, view, indices, values);
      }));
}

}  // namespace quire
