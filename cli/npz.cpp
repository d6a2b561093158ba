#include "npz.hpp"

namespace quire::cli {

std::optional<NpzName> npz_name(const std::string& file) {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) {
    for (std::size_t at = file.find(':'); at != std::string::npos; at = file.find(':', at + 1)) {
      const std::string archive = file.substr(0, at);
      if (extension_of(archive) == ".npz") return NpzName{archive, file.substr(at + 1)};
    }
  }
  return extension_of(file) == ".npz" ? std::optional(NpzName{file}) : std::nullopt;
}

}  // namespace quire::cli
