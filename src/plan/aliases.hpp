// Which bindings may share memory.
#pragma once

#include "plan/job.hpp"

namespace quire::plan {

/// Throws for bindings that overlap and may not. A reader and a writer that were repacked from one
/// array are given one operand, so that they overlap as they would in any layout.
void resolve_aliases(const Program& program, Job& job);

/// Sets `is_packed_whole`, once aliases are resolved.
void choose_conversions(Job& job);

bool share_memory(const Job::Bound& a, const Job::Bound& b);

/// Whether any byte belongs to both. Arrays that are interleaved share none.
bool share_bytes(const Strided& a, const Strided& b);

/// It may say so of axes that are interleaved.
bool overlaps_itself(Strided array);

}  // namespace quire::plan
