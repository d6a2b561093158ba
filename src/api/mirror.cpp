#include "api/access.hpp"
#include "runtime/transfer/changes.hpp"

namespace quire {

using detail::Access;

struct detail::MirrorState : runtime::Changes {
  using Changes::Changes;

  std::shared_ptr<runtime::Batches> batches = std::make_shared<runtime::Batches>();
};

AnyMirror::AnyMirror(const Device& device, Element element, std::uint64_t count,
                     MirrorOptions options)
    : array_(device, element),
      state_(std::make_shared<detail::MirrorState>(element.bytes, options.block_elements)) {
  state_->resize(count);
  Access::state(array_).object->mirroring = plan::Mirroring::never_flushed;
}

std::uint64_t AnyMirror::size() const { return state_->size(); }

void AnyMirror::resize(std::uint64_t count) { state_->resize(count); }

std::span<const std::byte> AnyMirror::peek(std::uint64_t first, std::uint64_t count) const {
  return state_->peek(first, count);
}

std::span<std::byte> AnyMirror::edit(std::uint64_t first, std::uint64_t count) {
  return state_->edit(first, count);
}

detail::MirrorMemory detail::MirrorMemory::of(AnyMirror& mirror) { return mirror.state_->expose(); }

bool detail::MirrorMemory::is_lent(const AnyMirror& mirror) { return mirror.state_->is_lent(); }

std::function<Future<>()> detail::take_changes(AnyMirror& mirror) {
  const std::shared_ptr<runtime::Batches> batches = mirror.state_->batches;
  // Or each failure would keep a copy of its values.
  for (const auto& failed : batches->take_failed()) mirror.state_->put_back(*failed);
  const std::shared_ptr<runtime::Batch> batch = batches->blank();
  mirror.state_->take(*batch);
  batches->add(batch);
  return [array = mirror.array_, batches, batch] {
    return Access::stoppable(
        start_resizing(array, batch->bytes,
                       [batches, batch](runtime::Runtime& runtime, runtime::Storage& storage) {
                         storage.mirroring = plan::Mirroring::flushed;
                         return batches->send(runtime, storage, *batch);
                       }));
  };
}

Future<> AnyMirror::flush_async() { return detail::take_changes(*this)(); }

}  // namespace quire
