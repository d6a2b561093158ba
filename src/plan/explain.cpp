#include <algorithm>

#include "plan/dispatches.hpp"

namespace quire::plan {

namespace {

std::string where(const Job& job, const Home& home, u32 r) {
  if (home.shares)
    return fmt::format("reached through '{}', with no copy", job.bound[*home.shares].name);
  switch (home.kind) {
    case Home::Kind::immediate: return "sent with each dispatch";
    case Home::Kind::in_place: return "used where it is";
    case Home::Kind::streamed: return "streamed through the device";
    case Home::Kind::temporary: break;
  }
  if (!home.reason.empty()) return fmt::format("copied, because {}", home.reason);
  return job.bound[r].kind == Binding::Kind::out     ? "zeroed, and read back"
         : job.bound[r].kind == Binding::Kind::inout ? "uploaded, and read back"
                                                     : "uploaded";
}

std::string form(const Program& program, const Job& job, const Placement& placement,
                 const Paging& paging, const rewrite::ResourceShape& shape, u32 r) {
  const std::optional reach = reach_of(program, job, placement.homes, r);
  if (reach && (shape.pages < paging.pages || placement.homes[r].kind == Home::Kind::streamed)) {
    return fmt::format("windowed, {} of {} pages at a time: workgroup g reaches {}g{:+} to {}g{:+}",
                       shape.pages, paging.pages, reach->per_group, reach->low, reach->per_group,
                       reach->high);
  }
  if (paging.pages == 1) return "one page";
  return fmt::format("paged, {} pages of {} elements: {}", paging.pages, u64{1} << paging.shift,
                     why_not_windowed(program, job, r));
}

std::string blocks(const Program& program, const rewrite::Shape& shape) {
  if (shape.merge * shape.repeats > 1) {
    return fmt::format("merged, {} side by side and {} in turn", shape.merge, shape.repeats);
  }
  return program.facts().cooperates ? "not merged, because their invocations work together"
                                    : "not merged, because the job is small or they are large";
}

}  // namespace

std::string explain(const Program& program, const Job& job, const Placement& placement,
                    const Capabilities& device) {
  const Plan plan = expected_plan(program, job, placement, device);
  const auto [x, y, z] = program.entry_point().workgroup_size;
  std::string text = fmt::format(
      "{}: {} workgroups of {} x {} x {}, {}\n", program.entry_point().name,
      job.groups ? fmt::format("{} x {} x {}", (*job.groups)[0], (*job.groups)[1], (*job.groups)[2])
                 : "a count on the device of",
      x, y, z, blocks(program, plan.general));
  for (u32 r = 0; r < job.bound.size(); ++r) {
    const Job::Bound& bound = job.bound[r];
    text += fmt::format("  {}: {}, {}\n", bound.name, readable_bytes(bound.bytes),
                        where(job, placement.homes[r], r));
    if (!program.resources()[r].array) continue;
    const Paging paging =
        expected_paging(program.resources()[r], bound, placement.homes[r], device);
    text += fmt::format("    {} elements, {}\n", bound.length,
                        form(program, job, placement, paging, plan.general.resources[r], r));
  }
  if (placement.window_groups != 0) {
    text += fmt::format("windows: {} workgroups each\n", placement.window_groups);
  } else {
    text += fmt::format("dispatches: {} a pass, {} of them in the interior, without range tests\n",
                        plan.dispatches.size(),
                        std::ranges::count(plan.dispatches, true, &Dispatch::interior));
  }
  for (const bool interior : {false, true}) {
    if (std::ranges::find(plan.dispatches, interior, &Dispatch::interior) == plan.dispatches.end())
      continue;
    text += fmt::format("\n// The {} shader\n{}", interior ? "interior" : "general",
                        program.shader(interior ? plan.interior : plan.general).text);
  }
  return text;
}

}  // namespace quire::plan
