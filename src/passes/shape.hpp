// All that a generated shader depends on. Lengths and grid sizes reach the shader in a uniform, so
// that a new length needs no new pipeline. Only a tailored shape has sizes of its own.
#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <vector>

#include "ir/module.hpp"
#include "support/capabilities.hpp"

namespace quire::passes {

/// How the bytes of a slot lie, for a shader that reaches them by address.
struct Addressing {
  /// The address of the first is a multiple of this, and so is the size of a page.
  u32 alignment = 16;
  /// The size of the pages, if they are found through a table.
  u64 page_bytes = 0;
  /// Whether an element may run on from one page into the next.
  bool straddles = false;

  auto operator<=>(const Addressing&) const = default;
};

/// An i32 or a u32 of a resource, so many bytes from its start.
struct KnownWord {
  u64 offset = 0;
  u32 value = 0;

  auto operator<=>(const KnownWord&) const = default;
};

/// What a shader takes as constants.
struct Sizes {
  std::optional<u32> length{};
  /// In order.
  std::vector<KnownWord> words{};

  auto operator<=>(const Sizes&) const = default;
};

/// How one of the entry point's resources is bound.
struct ResourceShape {
  /// Pages of a runtime-sized array, and their size if there are several.
  u32 pages = 1;
  u32 page_shift = 0;
  /// Whether element 0 may be anywhere but at the start of the first bound page.
  bool offset = false;
  /// If a dispatch binds only some of the elements, the stretches that they make. Those lie end to
  /// end in the pages that are bound.
  u32 runs = 0;
  /// False where the plan has proved every index to be in range.
  bool guarded = true;
  /// Whether a thread loads its element for every repeat before it runs the first. Compilers will
  /// not move a load above a store, and one load at a time leaves a GPU's memory idle.
  bool preloaded = false;
  /// Whether the members before the array are bound apart from its elements.
  bool split_header = false;
  /// The resource whose pages this one uses, having none of its own.
  std::optional<u32> shares{};
  /// Whether a uniform comes with the dispatch, and has no buffer of its own.
  bool immediate = false;
  Addressing addressing{};
  Sizes sizes{};

  auto operator<=>(const ResourceShape&) const = default;
};

/// How the device's workgroups, called blocks here, map to the author's.
enum class Layout : std::uint8_t {
  /// The author's grid is one row, folded into rows of blocks.
  line,
  /// A block for each position in a box of the grid.
  box,
  /// The author's grid is known only on the device, and is folded on every axis.
  indirect,
};

struct Shape {
  std::vector<ResourceShape> resources;
  Layout layout = Layout::line;
  /// A block runs `merge` of the author's workgroups side by side, `repeats` times over.
  u32 merge = 1;
  u32 repeats = 1;
  /// Every block is full, and every test of an index against a length is known to pass.
  bool interior = false;
  bool checked = false;
  /// The samplers that filter, by their places among the handles.
  std::vector<u32> filtering{};

  [[nodiscard]] bool has_sizes() const {
    return std::ranges::any_of(resources, [](const auto& one) { return one.sizes != Sizes{}; });
  }
  auto operator<=>(const Shape&) const = default;
};

/// The words of the uniform at binding 0. Those of each runtime-sized array follow, in the order of
/// the resources.
namespace parameter {
/// The author's num_workgroups (three words), and how many workgroups are to run along x. Few
/// shaders read these. The rest lie together, since each cache line of them adds a tenth to a small
/// job.
inline constexpr std::size_t total = 0;
inline constexpr std::size_t count = 3;
/// The author's workgroup that block 0 starts at (three words), and the blocks in a line and in
/// each of its rows.
inline constexpr std::size_t first = 4;
inline constexpr std::size_t blocks = 7;
inline constexpr std::size_t row = 8;
inline constexpr std::size_t arrays = 9;

/// From the start of an array's words. An index plus the offset is a position in the bound pages.
inline constexpr std::size_t length = 0;
inline constexpr std::size_t offset = 1;
/// Only an array with runs has these: the last position that is bound, and for each run after the
/// first, the index that it starts at and its offset.
inline constexpr std::size_t last = 2;
constexpr std::size_t run(std::size_t number) { return 1 + 2 * number; }
constexpr std::size_t words_for(std::size_t runs) { return runs == 0 ? last : run(runs); }
}  // namespace parameter

/// What a checked shader leaves in its fault buffer.
struct Fault {
  /// From here on, `resource` counts textures and samplers.
  static constexpr u32 first_handle = 1U << 16;

  u32 happened;
  u32 resource;
  /// The span of the access.
  u32 begin;
  u32 end;
  /// An element's index as an i64, or else a texel's x, y, z or layer, and level or sample.
  std::array<u32, 4> index;
};

/// One binding of a generated shader. They are all in group 0, numbered in order.
struct Slot {
  enum class Role : std::uint8_t { parameters, whole, page, indirect_count, fault };

  Role role;
  SlotKind kind;
  /// A `whole` slot holds a resource of fixed size, or a header, or a header with its one page.
  u32 resource = 0;
  u32 page = 0;
  Addressing addressing{};
};

/// For a module whose bindings are still its resources.
std::vector<Slot> slots_for(const ir::Module& module, const Shape& shape);

/// For a module whose bindings are those slots.
std::vector<SlotType> types_of(const ir::Module& module, std::span<const Slot> slots);

/// Whether a resource is a uniform that every device takes as one. The rest are bound as storage.
bool fits_uniform_buffer(const ir::Instruction& resource);

}  // namespace quire::passes
