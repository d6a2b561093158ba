// The primitives' kernels, and their tiles. A tile's size fixes the order in which floats are
// added, so device arrays and host data both take it from here.
#pragma once

#include "api/access.hpp"

namespace quire::primitives {

/// A kernel's text, with the words that a thread takes.
struct Tiled {
  std::string_view file;
  /// Builds on `file`.
  std::string_view variant{};
  /// A power of two, so that no index in the last tile wraps.
  u32 items;
  u32 threads = 256;

  [[nodiscard]] u64 tile_words() const { return u64{threads} * items; }
  [[nodiscard]] u64 tiles(u64 count) const { return divide_up(count, tile_words()); }
};

extern const Tiled scan_by_levels;
extern const Tiled scan_in_one_pass;
extern const Tiled compaction;
Tiled reduction_for(const Capabilities& device);
Tiled sort_for(const Capabilities& device);

/// Numbered as in common.wgsl.
enum class Operation : std::uint8_t { sum, min, max, count_flags };

Kernel kernel_for(const Device& device, const Tiled& tiled, const std::string& entry, Scalar scalar,
                  Operation operation);

/// Throws unless the kernels take such elements.
Scalar scalar_of(Element element, std::string_view primitive);

/// Throws if the reduction has no result for so many elements.
void check_reducible(u64 count, Reduction reduction);

}  // namespace quire::primitives
