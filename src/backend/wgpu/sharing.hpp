// A wgpu-native device that an application uses too.
#pragma once

#include "backend/native/drivers.hpp"
#include "backend/wgpu/library.hpp"

namespace quire::backend::wgpu {

std::shared_ptr<Backend> adopt(const Functions& api, const webgpu::Handles& handles);
native::Candidates find_adapters_to_lend(const Functions& api);

struct SharedDevice {
  const Functions& api;
  webgpu::Handles handles;
};

/// Nothing unless it is a wgpu backend whose device is shared.
std::optional<SharedDevice> shared_device_of(Backend& backend);

}  // namespace quire::backend::wgpu
