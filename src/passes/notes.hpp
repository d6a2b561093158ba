// A kernel that prints, asserts or is sanitized gains one resource, its notes. To all that follows
// it is an ordinary one. compile/notes.wgsl has the code that writes them.
#pragma once

#include <algorithm>

#include "ir/module.hpp"

namespace quire::passes {

struct Notes {
  /// What the resource starts with.
  struct Header {
    u32 is_reported;
    /// Whether there were too many invocations and barriers to tell them all apart.
    u32 was_blind;
    u32 site;
    std::array<u32, 3> invocation;
    /// As an i64, or else the leaf that is raced for.
    std::array<u32, 2> index;
    u32 other_site;
    std::array<u32, 3> other;
    /// How many were printed by invocation 0, by 1, by 2 and 3, by 4 to 7, and so on.
    std::array<u32, 33> lines;
  };
  static constexpr u32 lines_a_bucket = 1024;
  /// A line has its site and its invocation before its values.
  static constexpr u32 line_heading_words = 4;
  static constexpr u32 words_a_leaf = 3;

  /// A place in the source that can leave a note.
  struct Site {
    enum class Kind : std::uint8_t { print, assertion, index, division, read, write };

    Kind kind;
    ir::Span span;
    /// A format, or else the name of what is indexed, read or written.
    std::string text{};
    /// Of the values to print, or else of that.
    std::vector<const ir::Type*> types{};
  };

  /// A resource whose accesses are recorded.
  struct Watched {
    u32 resource;
    u64 header_leaves;
    u64 element_leaves;
  };

  std::vector<Site> sites{};
  /// Of the longest. 0 if nothing is printed.
  u32 line_words = 0;
  /// Their records come in this order, and then those of up to `pool` workgroups' own memory.
  std::vector<Watched> watched{};
  u64 workgroup_leaves = 0;
  u32 pool = 0;

  [[nodiscard]] bool can_report() const {
    return std::ranges::any_of(sites,
                               [](const Site& one) { return one.kind != Site::Kind::print; });
  }
};

/// Its scalars and vectors, with one element of a runtime-sized array. WGSL lets a write to a
/// component touch all of its vector.
u64 leaves_in(const ir::Type& type);

}  // namespace quire::passes
