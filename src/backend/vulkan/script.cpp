#include "backend/vulkan/script.hpp"

namespace quire::backend::vulkan {

void Script::lighten_barriers() {
  Barrier* last = nullptr;
  // Whether there have been only direct dispatches since the last barrier, and in the stretch
  // before.
  bool since = false;
  bool before = false;
  for (auto& line : lines) {
    if (auto* barrier = std::get_if<Barrier>(&line)) {
      if (last != nullptr) last->is_among_dispatches = before && since;
      last = barrier;
      before = std::exchange(since, true);
    } else {
      const auto* run = std::get_if<Run>(&line);
      since &= run != nullptr && run->indirect.buffer == nullptr;
    }
  }
}

void Script::clear() {
  lines.clear();
  pushed.clear();
  uniform.clear();
  writes_to_host = false;
}

}  // namespace quire::backend::vulkan
