// What the compiler hands to a backend.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/textures.hpp"

namespace quire {

/// An immediate is a uniform whose value comes with each dispatch.
enum class SlotKind : std::uint8_t { immediate, uniform, read, read_write };

struct SlotType {
  SlotKind kind = SlotKind::read;
  /// Of an immediate, in whole words.
  u32 value_bytes = 0;
  /// The size of the pages, if its memory is reached through a table of their addresses.
  u64 page_bytes = 0;
};

/// A texture or a sampler. In WGSL their bindings follow the slots'.
struct HandleSlot {
  HandleType type;
  /// Of a sampler, and of a texture that such a sampler meets. WebGPU wants to be told.
  bool filters = false;
};

/// Its entry point is `quire_main`, and it is in one of the two languages.
struct Shader {
  std::string wgsl{};
  std::vector<u32> spirv{};
  std::vector<SlotType> slots{};
  std::vector<HandleSlot> handles{};
  /// Whether its block comes as push constants, and not as the uniform buffer at binding 0.
  bool is_pushed = false;
  /// The threads along x of a shader that uses subgroups, or else 0.
  u32 subgroup_row = 0;
};

/// SPIR-V gets all of its slots in one block of words. An immediate is there itself, and other
/// memory by its address. A table's address is followed by the bytes to skip in the first page.
/// This gives the word at which each slot starts, and then their count.
inline std::vector<u32> block_layout(std::span<const SlotType> slots) {
  std::vector<u32> starts{0};
  for (const SlotType& slot : slots) {
    const u32 words = slot.kind == SlotKind::immediate ? slot.value_bytes / 4
                      : slot.page_bytes != 0           ? 3
                                                       : 2;
    // So that a driver can read an address in one step.
    starts.push_back(starts.back() + words + words % 2);
  }
  return starts;
}

}  // namespace quire
