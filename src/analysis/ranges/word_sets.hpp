// WGSL's arithmetic on sets of 32-bit words, each held as a u32. A result that wraps round is split
// where it does, so an index near either end of its type is known as well as any other.
#pragma once

#include "analysis/ranges/interval_set.hpp"

namespace quire::analysis {

/// In any result. It is enough for the 27 planes of a lattice in three dimensions.
inline constexpr std::size_t most_intervals = 32;

/// Modulo 2^32.
IntervalSet as_words(std::vector<Interval> numbers);

/// Whether `results_of` takes it. An operation of one operand is given {0} for a second.
bool has_word_sets(ir::Op op);

/// All that an operation can give for any of its operands' values, and maybe more.
IntervalSet results_of(ir::Op op, bool is_signed, const IntervalSet& a, const IntervalSet& b,
                       const IntervalSet& c);

/// What converting to an integer can give, for the bits of some f32.
IntervalSet whole_parts_of(const IntervalSet& floats);

/// Those of `left` for which a comparison with one of `right` can hold.
IntervalSet those_satisfying(ir::Op comparison, bool is_signed, const IntervalSet& left,
                             const IntervalSet& right);

/// How many positions in a row can pass a comparison with a bound, up to the largest u32. Each is
/// one step from the last. The bound may change from one to the next, unless they test `!=`.
i64 most_turns(ir::Op comparison, bool is_signed, const IntervalSet& first,
               const IntervalSet& bound, const IntervalSet& step);

}  // namespace quire::analysis
