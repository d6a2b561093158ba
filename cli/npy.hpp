// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <span>
#include <string>

#include "convert/convert.hpp"

namespace quire::cli {

struct Npy {
  NdLayout layout;
  /// Where the items start. All of them are known to be in the file.
  std::size_t data_offset = 0;
};

bool has_npy_magic(std::span<const std::byte> file);
Npy read_npy(std::span<const std::byte> file);

/// For a packed layout in C order. Its length keeps the items aligned.
std::string npy_header(const NdLayout& layout);

}  // namespace quire::cli
