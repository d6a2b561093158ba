// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <span>
#include <string>

#include "convert/convert.hpp"

namespace quire::cli {

struct Npy {
  /// A complex number, there or in a field, is its float with one more axis of 2.
  NdLayout layout;
  /// Where the items start. All of them are known to be in the file.
  std::size_t data_offset = 0;
  bool is_complex = false;
};

bool has_npy_magic(std::span<const std::byte> file);
Npy read_npy(std::span<const std::byte> file);

/// For a packed layout in C order. Its length keeps the items aligned. With `as_complex`, the last
/// axis is the two parts of a number.
std::string npy_header(const NdLayout& layout, bool as_complex = false);

}  // namespace quire::cli
