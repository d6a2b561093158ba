// The size of a job's notes, and what they say. See passes/notes.hpp.
#pragma once

#include "plan/job.hpp"

namespace quire::plan {

using passes::Notes;

/// For a job whose other resources are bound, and whose grid is known.
Job::Bound bind_notes(const Program& program, const Job& job);

/// What its lines take, at the end of its notes.
u64 line_bytes(const Program& program, const Job& job);

/// The most workgroups, one after another in the grid, that may run at once: any more would share
/// the sanitizer's records of their memory. 0 if all may.
u64 groups_at_once(const Program& program, const Job& job);

/// With its place in the source, and its invocation.
std::string text_of_line(const Program& program, const Job& job, std::span<const u32> line);

/// For a header that `is_reported`.
Error error_in(const Program& program, const Job& job, const Notes::Header& header);

}  // namespace quire::plan
