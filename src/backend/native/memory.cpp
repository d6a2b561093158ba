#include "backend/native/memory.hpp"

#include <algorithm>
#include <fstream>

#include "os/process.hpp"

namespace quire::backend::native {

u64 machine_memory_bytes(const std::filesystem::path& root) {
  u64 least = os::physical_memory_bytes();
  // A line is "id:controllers:path", with no controllers in version 2 of control groups.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find(",memory,") == std::string::npos) continue;
    // Any group above may have the limit, and a container often has its own mounted at the top.
    std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(path)) {
      folder /= part.relative_path();
      u64 limit = 0;
      if (std::ifstream(folder / (unified ? "memory.max" : "memory.limit_in_bytes")) >> limit)
        least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace quire::backend::native
