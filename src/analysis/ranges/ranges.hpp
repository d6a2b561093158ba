// A kernel's indices, as terms over all that a job settles: its ids, lengths, uniforms and
// read-only arrays. For a box of workgroups each term comes to a few intervals, which hold every
// value that it can take there. If in doubt, they hold every number.
#pragma once

#include <bitset>
#include <functional>

#include "analysis/ranges/interval_set.hpp"

namespace quire::analysis {

using TermId = u32;

/// A bool or 32 bits. Only an operation can tell an i32 from a u32.
struct Term {
  enum class Kind : std::uint8_t {
    /// No value, as on a path that is not taken.
    nothing,
    constant,
    /// Any value from 0 to `number`.
    unknown,
    /// `local_invocation_id.x`, which goes up to `number`.
    thread,
    /// `workgroup_id` and `num_workgroups`, on the axis `number`.
    group,
    groups,
    /// Of the resource `number`.
    length,
    /// From the column `number`, at the operand.
    load,
    operation,
    /// The whole part of the f32 whose bits are the operand.
    truncated,
    /// The first operand, where its comparison with the second holds.
    narrowed,
    /// How often a loop may have gone round, if it does so only while a position passes a
    /// comparison.
    /// The operands are the first position, what it is compared with, and its step.
    turns,
  };

  Kind kind = Kind::nothing;
  ir::Op op = ir::Op::constant;
  bool is_signed = false;
  u32 number = 0;
  /// They come before it. Those that it does not use are 0, which is `nothing`.
  std::array<TermId, 3> operands{};

  bool operator==(const Term&) const = default;
};

/// A word at one place in each element of a resource that the kernel does not write.
struct Column {
  u32 resource = 0;
  /// In bytes, from the start of the resource. The stride is 0 for a word that is in no element.
  u64 offset = 0;
  u64 stride = 0;

  bool operator==(const Column&) const = default;
};

/// To an element of a runtime-sized array.
struct Access {
  u32 resource = 0;
  TermId index = 0;
  /// A bool that holds whenever it is reached.
  TermId guard = 0;
  /// An i32 is out of range from 2^31 on, however long the array is.
  bool is_signed = false;
  ir::Span span{};
};

struct Ranges {
  std::vector<Term> terms;
  std::vector<Access> accesses;
  std::vector<Column> columns;
  /// So many come first, and are used in indices. The rest are only in guards.
  std::size_t index_columns = 0;
};

/// Workgroups, half open on each axis.
struct Box {
  std::array<u64, 3> first{};
  std::array<u64, 3> end{};

  bool operator==(const Box&) const = default;

  [[nodiscard]] u64 extent(std::size_t axis) const { return end[axis] - first[axis]; }
  /// It may be past what 64 bits hold.
  [[nodiscard]] double volume() const {
    return static_cast<double>(extent(0)) * static_cast<double>(extent(1)) *
           static_cast<double>(extent(2));
  }
  /// With other limits on one axis.
  [[nodiscard]] Box slab(std::size_t axis, u64 from, u64 to) const {
    Box part = *this;
    part.first[axis] = from;
    part.end[axis] = to;
    return part;
  }
};

/// What a job settles.
struct JobValues {
  std::optional<std::array<u32, 3>> groups;
  /// By resource.
  std::vector<u32> lengths;
  /// The words that a column may have in some of its elements, which are all in range.
  std::function<IntervalSet(u32 column, Interval elements)> contents;
};

inline constexpr Interval any_word{0, u32_max};

/// The values of terms, as u32.
class Evaluation {
 public:
  Evaluation(const Ranges& ranges, JobValues job);

  /// `threads` are those along x in each workgroup.
  void move_to(const Box& box, Interval threads = any_word);
  [[nodiscard]] const IntervalSet& operator[](TermId term) const { return values_[term]; }
  /// Whether some load is in range for one invocation, and may not be for another.
  [[nodiscard]] bool loads_across_an_end() const;

 private:
  /// The workgroup's on each axis, and the thread's.
  using Ids = std::bitset<4>;
  struct Place {
    Box box;
    Interval threads;
  };

  [[nodiscard]] IntervalSet value_of(const Term& term, const Box& box, Interval threads) const;
  [[nodiscard]] IntervalSet loaded(u32 column, const IntervalSet& indices) const;

  const Ranges& ranges_;
  JobValues job_;
  std::vector<IntervalSet> values_;
  /// By term, those that it depends on.
  std::vector<Ids> ids_;
  /// The terms that depend on any.
  std::vector<TermId> moving_;
  std::optional<Place> place_;
};

}  // namespace quire::analysis
