#include <algorithm>

#include "plan/steps.hpp"

namespace quire::plan {

namespace {

std::string where(const Job& job, const Home& home, u32 r) {
  if (home.shares)
    return fmt::format("reached through '{}', with no copy", job.bound[*home.shares].name);
  switch (home.kind) {
    case Home::Kind::immediate: return "sent with each dispatch";
    case Home::Kind::in_place: return "used where it is";
    case Home::Kind::on_host: return "used in host memory, being small";
    case Home::Kind::streamed: return "streamed through the device";
    case Home::Kind::temporary: break;
  }
  if (!home.reason.empty()) return fmt::format("copied, because {}", home.reason);
  return job.bound[r].kind == Binding::Kind::out     ? "zeroed, and read back"
         : job.bound[r].kind == Binding::Kind::inout ? "uploaded, and read back"
                                                     : "uploaded";
}

std::string form(const Program& program, const Job& job, const Placement& placement,
                 const Paging& paging, const passes::ResourceShape& shape, u32 r) {
  const std::optional reach = reach_of(program, job, placement.homes, r);
  if (reach && (shape.pages < paging.pages || placement.homes[r].kind == Home::Kind::streamed)) {
    return fmt::format("windowed, {} of {} pages at a time: workgroup g reaches {}g{:+} to {}g{:+}",
                       shape.pages, paging.pages, reach->per_group, reach->low, reach->per_group,
                       reach->high);
  }
  if (const u64 page_bytes = shape.addressing.page_bytes; page_bytes != 0)
    return fmt::format("paged, through a table of pages of {}", readable_bytes(page_bytes));
  if (paging.pages == 1) return "one page";
  return fmt::format("paged, {} pages of {} elements: {}", paging.pages, u64{1} << paging.shift,
                     why_not_windowed(program, job, r));
}

std::string blocks(const Program& program, const passes::Shape& shape) {
  if (shape.merge * shape.repeats > 1) {
    return fmt::format("merged, {} side by side and {} in turn", shape.merge, shape.repeats);
  }
  return program.facts().cooperates ? "not merged, because their invocations work together"
                                    : "not merged, because the job is small or they are large";
}

/// The general shader, unless the interior covers the whole grid.
const passes::Shape* widest_shader(const Plan& plan) {
  const auto found = std::ranges::min_element(plan.shaders, {}, &passes::Shape::interior);
  return found != plan.shaders.end() ? &*found : nullptr;
}

std::string dispatch_counts(const Plan& plan) {
  u64 all = 0;
  u64 interior = 0;
  for (const Step& step : plan.pass(0)) {
    const auto* dispatch = std::get_if<step::Dispatch>(&step);
    if (dispatch == nullptr) continue;
    ++all;
    interior += plan.shaders[plan.bindings[dispatch->bindings].shader].interior ? 1 : 0;
  }
  return fmt::format("dispatches: {} a pass, {} of them in the interior, without range tests\n",
                     all, interior);
}

}  // namespace

std::string explain(const Program& program, const Plan& plan) {
  const Job& job = plan.job;
  const Placement& placement = plan.placement;
  const auto [x, y, z] = program.entry_point().workgroup_size;
  const passes::Shape* widest = widest_shader(plan);
  std::string text = fmt::format(
      "{}: {} workgroups of {} x {} x {}, {}\n", program.entry_point().name,
      job.groups ? fmt::format("{} x {} x {}", (*job.groups)[0], (*job.groups)[1], (*job.groups)[2])
                 : "a count on the device of",
      x, y, z, widest != nullptr ? blocks(program, *widest) : "so nothing runs");
  for (u32 r = 0; r < job.bound.size(); ++r) {
    const Job::Bound& bound = job.bound[r];
    text += fmt::format("  {}: {}, {}\n", bound.name, readable_bytes(bound.bytes),
                        where(job, placement.homes[r], r));
    if (!program.resources()[r].array || widest == nullptr) continue;
    text += fmt::format("    {} elements, {}\n", bound.length,
                        form(program, job, placement, plan.pagings[r], widest->resources[r], r));
  }
  if (placement.window_groups != 0)
    text += fmt::format("windows: {} workgroups each\n", placement.window_groups);
  text += dispatch_counts(plan) + "\nThe steps. Ranges are in bytes, and <x> is the job's own.\n" +
          list_steps(plan);
  for (std::size_t i = 0; i < plan.shaders.size(); ++i) {
    text += fmt::format("\n// Shader {}: the {} shader\n{}", i + 1,
                        plan.shaders[i].interior ? "interior" : "general",
                        program.text(plan.shaders[i]));
  }
  return text;
}

}  // namespace quire::plan
