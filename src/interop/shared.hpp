// What sharing a device takes, on either native backend.
#pragma once

#include "api/access.hpp"

namespace quire::interop {

/// With the backend that `open` gives. What that throws is an error of kind `lost`.
Device device_on(const std::function<std::shared_ptr<backend::Backend>()>& open,
                 const DeviceOptions& options);

backend::Backend& backend_of(const Device& device);

/// `api` is the namespace of the call.
[[noreturn]] void refuse_unshared(std::string_view api);

/// As the calls made so far leave them.
std::vector<Page<u64>> pages_in_turn(const AnyArray& array, std::string_view label);

template <class Buffer>
std::vector<Page<Buffer>> pages_of(const AnyArray& array, std::string_view label) {
  std::vector<Page<Buffer>> pages;
  for (const auto& [buffer, offset, first, count] : pages_in_turn(array, label))
    pages.push_back({sharing::from_handle<Buffer>(buffer), offset, first, count});
  return pages;
}

}  // namespace quire::interop
