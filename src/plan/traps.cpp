#include "plan/traps.hpp"

#include "plan/reach.hpp"

namespace quire::plan {

namespace {

analysis::Evaluation evaluation_of(const analysis::Ranges& ranges, const Job& job) {
  const auto contents = [&ranges, &job](u32 column, Interval) {
    const analysis::Column& place = ranges.columns[column];
    if (!job.is_uniform(place)) return IntervalSet({analysis::any_word});
    const u32 word = job.bound[place.resource].word_at(place.offset);
    return IntervalSet(word, word);
  };
  analysis::JobValues given{job.groups, {}, contents};
  for (const Job::Bound& bound : job.bound) given.lengths.push_back(bound.length);
  return {ranges, std::move(given)};
}

/// A plan takes a linear index to be used whatever its conditions, as it may be loaded early.
bool is_guarded_from(const Program& program, const Job& job, u32 resource, const Box& box) {
  if (!program.facts().resources[resource].linear) return false;
  const analysis::Ranges& guards = program.facts().linear_guards;
  analysis::Evaluation values = evaluation_of(guards, job);
  values.move_to(box);
  return std::ranges::none_of(guards.accesses, [&](const analysis::Access& access) {
    return access.resource == resource && values[access.guard].hull().high > 0;
  });
}

/// Whether the first invocation past the size that was asked for, on some axis, surely adds to it.
bool surplus_reaches(const Program& program, const Job& job, const analysis::Access& addition,
                     analysis::Evaluation& values) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const u32 width = program.entry_point().workgroup_size[axis];
    const auto first_surplus = static_cast<i64>(job.invocations[axis] % width);
    if (first_surplus == 0) continue;
    const u64 end = job.grid().end[axis];
    const i64 thread = axis == 0 ? first_surplus : 0;
    values.move_to(Box{{}, {1, 1, 1}}.slab(axis, end - 1, end), {thread, thread});
    // On the other axes, the values are also those of the threads that are not surplus.
    const Interval indices = values[addition.index].hull();
    const bool is_from_data = indices.high >= std::numeric_limits<std::int32_t>::max();
    const bool is_in_range = addition.resource == analysis::no_resource ||
                             (axis == 0 || is_from_data ? indices.low : indices.high) <
                                 i64{job.bound[addition.resource].length};
    if (values[addition.guard].hull() == Interval{1, 1} && is_in_range) return true;
  }
  return false;
}

void add_surplus(const Program& program, const Job& job, std::vector<Warning>& warnings) {
  const analysis::Ranges& additions = program.facts().additions;
  if (additions.accesses.empty() || !job.groups || job.grid().volume() == 0) return;
  analysis::Evaluation values = evaluation_of(additions, job);
  for (const analysis::Access& addition : additions.accesses) {
    if (!surplus_reaches(program, job, addition, values)) continue;
    const auto [x, y, z] = job.invocations;
    warnings.push_back(
        {"surplus", fmt::format("the grid of {} x {} x {} is rounded up to whole workgroups, and "
                                "the surplus invocations may reach {:.60} at {}; test the id first",
                                x, y, z, program.source().text(addition.span),
                                program.source().locate(addition.span))});
    return;
  }
}

void add_remarks(const Program& program, const Job::Bound& bound, std::vector<Warning>& warnings) {
  if (!bound.remarks) return;
  if (bound.remarks->has_bytes_for_floats) {
    warnings.push_back({"bytes of " + bound.name,
                        fmt::format("'{}' was given uint8, which is taken as the raw bytes of its "
                                    "floats; convert the numbers, or view the bytes as floats",
                                    bound.name)});
  }
  if (!bound.remarks->misplaced.empty()) {
    warnings.push_back(
        {"fields of " + bound.name,
         fmt::format(
             "the records of '{}' are taken byte for byte, though their field '{}' "
             "does not lie as the kernel's does; upload them with the resource as the element",
             bound.name, bound.remarks->misplaced)});
  }
  if (bound.remarks->has_other_floats) {
    warnings.push_back(
        {"floats of " + bound.name,
         fmt::format("the complex numbers of '{}' are taken byte for byte, though the "
                     "kernel's scalars have another type",
                     bound.name)});
  }
  for (const std::string& member : bound.remarks->left_out) {
    if (std::ranges::count(program.facts().padding_read, member) == 0) continue;
    warnings.push_back({"padding " + member,
                        fmt::format("the kernel reads '{}', which was left out of '{}' and taken "
                                    "for padding by its name, so it is zero",
                                    member, bound.name)});
  }
}

}  // namespace

std::string missed_by_grid(const Program& program, const Job& job) {
  const Box grid = job.grid();
  if (!job.groups || grid.volume() == 0) return "";
  const std::vector<Home> homes(job.bound.size());
  Reach reach(program, job, homes);
  reach.look_at_values();
  const std::vector<Reach::Touch> reached = reach.at(grid);
  for (u32 r = 0; r < reached.size() && !program.are_notes(r); ++r) {
    const Job::Bound& bound = job.bound[r];
    const u64 count = reached[r].elements.count();
    for (std::size_t axis = 0; axis < 3 && count < bound.length; ++axis) {
      const Box beyond = grid.slab(axis, grid.end[axis], 2 * grid.end[axis]);
      if ((reach.at(beyond)[r].elements - reached[r].elements).empty() ||
          is_guarded_from(program, job, r, beyond))
        continue;
      return fmt::format("{} at most {} of the {} elements of '{}'",
                         program.facts().resources[r].written ? "writes" : "reads", count,
                         bound.length, bound.name);
    }
  }
  return "";
}

std::vector<Warning> traps_in(const Program& program, const Job& job) {
  std::vector<Warning> warnings;
  // The whole job has had them.
  if (job.part) return warnings;
  if (const std::string missed = job.has_default_grid ? missed_by_grid(program, job) : "";
      !missed.empty()) {
    const auto [x, y, z] = job.invocations;
    warnings.push_back(
        {"grid", fmt::format("the default grid is {} x {} x {}, the size of the first writable "
                             "binding, and {}; give 'over'",
                             x, y, z, missed)});
  }
  add_surplus(program, job, warnings);
  for (const Job::Bound& bound : job.bound) add_remarks(program, bound, warnings);
  return warnings;
}

}  // namespace quire::plan
