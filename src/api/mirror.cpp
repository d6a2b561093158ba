#include "api/access.hpp"
#include "runtime/transfer/changes.hpp"

namespace quire {

struct detail::MirrorState : runtime::Changes {
  using Changes::Changes;
};

AnyMirror::AnyMirror(const Device& device, Element element, std::uint64_t count,
                     MirrorOptions options)
    : array_(device, element),
      state_(std::make_shared<detail::MirrorState>(element.bytes, options.block_elements)) {
  state_->resize(count);
}

std::uint64_t AnyMirror::size() const { return state_->size(); }

void AnyMirror::resize(std::uint64_t count) { state_->resize(count); }

std::span<const std::byte> AnyMirror::peek(std::uint64_t first, std::uint64_t count) const {
  return state_->elements(first, count);
}

std::span<std::byte> AnyMirror::edit(std::uint64_t first, std::uint64_t count) {
  const std::span<std::byte> bytes = state_->elements(first, count);
  state_->mark(first, count);
  return bytes;
}

Future<> AnyMirror::flush_async() {
  const u64 stride = array_.element().bytes;
  return detail::Access::stoppable(detail::start_resizing(
      array_, size() * stride,
      [changes = state_, stride](runtime::Runtime& runtime,
                                 runtime::Storage& storage) -> runtime::Task<> {
        const u64 bytes = changes->size() * stride;
        co_await storage.reserve(runtime, bytes, runtime::Storage::Growth::with_room);
        storage.set_bytes(std::min(storage.bytes(), changes->low_water() * stride));
        co_await detail::resize(runtime, storage, bytes);
        co_await changes->send(runtime, storage.region(0, bytes));
      }));
}

}  // namespace quire
