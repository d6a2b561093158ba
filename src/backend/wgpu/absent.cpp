// All that there is of this backend in a build without wgpu-native.

#include "backend/native/drivers.hpp"

namespace quire::backend::wgpu {

native::Candidates find_adapters() {
  return {.reason = "quire was built without wgpu-native; build it with -DQUIRE_WEBGPU=ON"};
}

}  // namespace quire::backend::wgpu
