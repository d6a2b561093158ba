#include "support/sharing.hpp"

#include "api/access.hpp"
#include "plan/handles.hpp"

namespace quire::sharing {

using detail::Access;
using runtime::Runtime;

namespace {

/// Calls `look` outside any turn, and lets its error out only once the runtime has been left.
void with_runtime(const std::shared_ptr<detail::Engine>& engine,
                  const std::function<void(Runtime&)>& look) {
  std::exception_ptr error;
  engine->with_runtime([&](Runtime& runtime) {
    try {
      look(runtime);
    } catch (...) {
      error = std::current_exception();
    }
  });
  if (error) std::rethrow_exception(error);
}

template <class T>
void remember(std::map<u64, std::weak_ptr<T>>& known, u64 handle,
              const std::shared_ptr<T>& object) {
  if (!known.contains(handle))
    std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  known[handle] = object;
}

template <class T>
std::shared_ptr<T> recall(const std::map<u64, std::weak_ptr<T>>& known, u64 handle) {
  const auto found = known.find(handle);
  return found != known.end() ? found->second.lock() : nullptr;
}

std::shared_ptr<detail::SharedStorage> storage_for(Runtime& runtime, const ForeignBuffer& foreign,
                                                   u64 stride) {
  if (const auto known = recall(runtime.shared_buffers, foreign.handle)) {
    if (known->is_foreign()) return std::static_pointer_cast<detail::SharedStorage>(known);
    for (const runtime::Slice& page : known->region(0, known->capacity_bytes())) {
      if (page.buffer->handle() == foreign.handle)
        fail("that buffer is a page of one of quire's own arrays; use the array, or a slice of it");
    }
  }
  const std::shared_ptr<backend::Buffer> buffer = runtime.context.backend->wrap(foreign);
  if (!buffer) fail("the buffer's address must be a multiple of 16");
  buffer->uses = foreign.uses;
  const auto storage = std::make_shared<detail::SharedStorage>(runtime.pool.hold(buffer), stride,
                                                               runtime.context.capabilities);
  storage->promised_bytes = storage->bytes();
  remember<runtime::Storage>(runtime.shared_buffers, foreign.handle, storage);
  return storage;
}

}  // namespace

AnyArray wrap(const Device& device, const ForeignBuffer& buffer, Element element) {
  // Which checks the element.
  AnyArray array(device, element);
  with_runtime(Access::engine(device), [&](Runtime& runtime) {
    Access::state(array).object = storage_for(runtime, buffer, element.bytes);
  });
  return array;
}

Texture wrap(const Device& device, const ForeignTexture& texture) {
  const std::shared_ptr<detail::Engine>& engine = Access::engine(device);
  if (texture.is_given) plan::check_shape(texture.shape, engine->capabilities());
  ForeignTexture usable = texture;
  usable.uses &= engine->capabilities().textures.uses[index_of(*texture.shape.format)];
  if (texture.shape.samples > 1) usable.uses &= ~use::copies;
  std::shared_ptr<backend::Texture> wrapped;
  with_runtime(engine, [&](Runtime& runtime) {
    wrapped = recall(runtime.shared_textures, texture.handle);
    if (!wrapped) wrapped = runtime.pool.hold(runtime.context.backend->wrap(usable));
    remember(runtime.shared_textures, texture.handle, wrapped);
  });
  return detail::texture_of(engine, std::move(wrapped));
}

std::vector<Page<u64>> pages_of(const AnyArray& array, std::string_view label) {
  std::vector<Page<u64>> pages;
  with_runtime(Access::state(array).engine, [&](Runtime& runtime) {
    const runtime::View view = Access::view(array);
    const u64 stride = view.element.bytes;
    u64 position = 0;
    for (const runtime::Slice& slice : view.region()) {
      const u64 handle = slice.buffer->handle();
      if (pages.empty() || pages.back().buffer != handle) {
        if (position % stride != 0)
          fail("an element of {} bytes lies in two of this array's pages", stride);
        if (!label.empty() && !view.storage->is_foreign())
          slice.buffer->set_label(fmt::format("{}, page {}", label, pages.size()));
        remember(runtime.shared_buffers, handle, view.storage);
        pages.push_back({handle, slice.offset, position / stride});
      }
      position += slice.bytes;
      pages.back().count = position / stride - pages.back().first;
    }
  });
  return pages;
}

u64 handle_of(const Texture& texture) {
  const detail::TextureState& state = *Access::shared_state(texture);
  u64 handle = 0;
  with_runtime(state.engine, [&](Runtime& runtime) {
    handle = state.object->handle();
    remember(runtime.shared_textures, handle, state.object);
  });
  return handle;
}

}  // namespace quire::sharing
