// The native backends, as open.cpp sees them.
#pragma once

#include "backend/backend.hpp"

namespace quire::backend {

namespace native {

/// An adapter, as one backend would drive it.
struct Candidate {
  Adapter adapter;
  /// It throws if the device cannot be opened.
  std::function<std::shared_ptr<Backend>()> open;
};

/// What a backend can drive, or else why it finds nothing.
struct Candidates {
  std::vector<Candidate> all{};
  std::string reason{};
  /// Set if the machine has no adapter but these, which spares loading another backend to look.
  bool complete = false;
};

}  // namespace native

namespace vulkan {
native::Candidates find_adapters();
}

namespace wgpu {
native::Candidates find_adapters();
}

}  // namespace quire::backend
