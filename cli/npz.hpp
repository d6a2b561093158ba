// NumPy's .npz files, which are zip archives of .npy files, through miniz.
#pragma once

#include <optional>
#include <string>

#include "files.hpp"

namespace quire::cli {

/// "data.npz", or "data.npz:x".
struct NpzName {
  std::string archive;
  /// Without ".npy". It may be left out if there is only one.
  std::optional<std::string> member{};
};

/// Nothing for the name of any other file.
std::optional<NpzName> npz_name(const std::string& file);

/// The member's .npy file: where it lies if it is stored, or else inflated. Its sum is checked.
Mapping map_member(const NpzName& name);

}  // namespace quire::cli
