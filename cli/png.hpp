// PNG files, through libpng. Samples are taken and given as stored: gamma and profiles are ignored.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "files.hpp"

namespace quire::cli {

struct PngHeader {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  /// Of a sample. A palette's colours have 8.
  std::uint32_t bits = 8;
  /// Whether it has one channel, so neither colour nor transparency.
  bool is_grey = false;

  [[nodiscard]] std::uint32_t sample_bytes() const { return bits == 16 ? 2 : 1; }
};

bool has_png_magic(std::span<const std::byte> file);

/// Takes little time and memory, whatever size the file declares.
PngHeader read_png_header(std::span<const std::byte> file);

/// Red, green, blue and alpha for any file, in the machine's byte order. Samples of under 8 bits
/// are scaled to 8.
Mapping decode_png(std::span<const std::byte> file);

/// `samples` has 8 or 16 bits, of grey or else of four channels.
std::vector<std::byte> encode_png(const PngHeader& header, std::span<const std::byte> samples);

}  // namespace quire::cli
