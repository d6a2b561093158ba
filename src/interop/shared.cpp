#include "interop/shared.hpp"

namespace quire::interop {

using detail::Access;

Device device_on(const std::function<std::shared_ptr<backend::Backend>()>& open,
                 const DeviceOptions& options) {
  std::shared_ptr<backend::Backend> backend;
  try {
    backend = open();
  } catch (const std::runtime_error& error) {
    throw Error(Error::Kind::lost, error.what());
  }
  const auto engine = std::make_shared<detail::Engine>();
  Access::future(engine, engine->open(std::move(backend), options)).get();
  return Access::device(engine);
}

backend::Backend& backend_of(const Device& device) {
  backend::Backend* found = nullptr;
  Access::engine(device)->with_runtime(
      [&](runtime::Runtime& runtime) { found = runtime.context.backend.get(); });
  return *found;
}

std::vector<Page<u64>> pages_in_turn(const AnyArray& array, std::string_view label) {
  std::vector<Page<u64>> pages;
  Access::start(Access::state(array).engine, [&](runtime::Runtime&) -> runtime::Task<> {
    pages = sharing::pages_of(array, label);
    co_return;
  }).get();
  return pages;
}

void refuse_unshared(std::string_view api) {
  fail("this device is not shared; get one from {0}::adopt or {0}::open", api);
}

}  // namespace quire::interop
