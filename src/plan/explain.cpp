#include <algorithm>

#include <fmt/ranges.h>

#include "plan/steps.hpp"

namespace quire::plan {

namespace {

std::string journey_of(const Operand& on_host) {
  return on_host.kind == Binding::Kind::out     ? "zeroed, and read back"
         : on_host.kind == Binding::Kind::inout ? "uploaded, and read back"
                                                : "uploaded";
}

std::string where(const Job& job, const Home& home, u32 r) {
  if (job.bound[r].given == no_operand) return "made for print, assert and the sanitizer";
  if (home.shares)
    return fmt::format("reached through '{}', with no copy", job.bound[*home.shares].name);
  switch (home.kind) {
    case Home::Kind::immediate: return "sent with each dispatch";
    case Home::Kind::in_place: return "used where it is";
    case Home::Kind::on_host: return "used in host memory, being small";
    case Home::Kind::spilled:
      return "copied to host memory that the kernel uses directly, for want of room. It cannot "
             "stream: " +
             home.obstacle;
    case Home::Kind::streamed:
      return home.obstacle.empty() ? "streamed through the device"
                                   : "streamed slowly: " + home.obstacle;
    case Home::Kind::temporary: break;
  }
  if (!home.reason.empty()) return fmt::format("copied, because {}", home.reason);
  return journey_of(job.bound[r]);
}

std::string textures_of(const Plan& plan) {
  std::string text;
  for (u32 h = 0; h < plan.job.handles.size(); ++h) {
    const Job::Handle& texture = plan.job.handles[h];
    if (texture.is_sampler()) continue;
    const auto copy = std::ranges::find(plan.textures, h, &TextureScratch::handle);
    text += fmt::format("  {}: {}, {}\n", texture.name, describe(texture.shape),
                        copy == plan.textures.end() ? "used where it is"
                        : copy->reason.empty() ? journey_of(texture)
                                               : fmt::format("copied, because {}", copy->reason));
  }
  return text;
}

std::string form(const Plan& plan, const passes::ResourceShape& shape, Reach& reach, u32 r) {
  const Paging& paging = plan.pagings[r];
  const u32 owner = plan.homes[r].shares.value_or(r);
  const std::string runs =
      shape.runs > 1 ? fmt::format(", in up to {} separate runs", shape.runs) : "";
  const auto why = [&] { return reach.widest_access(owner, middle_of(plan.job.grid())); };
  if (plan.homes[r].kind == Home::Kind::streamed) {
    const WindowSize& size = plan.trip.value().windows[owner];
    const std::string kept =
        size.margin > 0 ? fmt::format(", keeping up to {} for the next window", size.margin) : "";
    return fmt::format("windowed, up to {} at a time{}{}: {}", size.elements, runs, kept, why());
  }
  if (const u64 page_bytes = shape.addressing.page_bytes; page_bytes != 0)
    return fmt::format("paged, through a table of pages of {}", readable_bytes(page_bytes));
  if (paging.pages == 1) return "one page";
  if (shape.pages < paging.pages)
    return fmt::format("windowed, {} of {} pages at a time{}: {}", shape.pages, paging.pages, runs,
                       why());
  return fmt::format("paged, {} pages of {} elements: {}", paging.pages, u64{1} << paging.shift,
                     why());
}

std::string trip_of(const Plan& plan) {
  if (!plan.trip) return "";
  const Route& route = plan.trip->route;
  std::string text = fmt::format("windows: the grid runs in {} parts, of up to {} workgroups each",
                                 plan.trip->stops.size(), fmt::join(route.tile, " x "));
  if (route.passes > 1) {
    text += fmt::format(
        "\ntrips: the data goes through the device once in a trip, and a trip makes {} "
        "passes, each {} workgroups behind the last along {}",
        route.passes, route.lag, "xyz"[route.axis]);
  }
  return text + "\n";
}

std::string tailoring_of(const Job& job) {
  if (!job.tailored) return "";
  std::vector<std::string> sizes;
  for (const Job::Bound& bound : job.bound) {
    if (bound.sizes.length) sizes.push_back(fmt::format("the length of {}", bound.name));
    for (const auto [offset, value] : bound.sizes.words)
      sizes.push_back(fmt::format("{} at byte {} of {}", value, offset, bound.name));
  }
  return fmt::format(
      "tailored: such jobs have run for long, so this size gets its own shader{}{}\n",
      sizes.empty() ? "" : ". Its constants: ", fmt::join(sizes, ", "));
}

std::string blocks(const Program& program, const passes::Shape& shape) {
  if (shape.merge * shape.repeats > 1) {
    return fmt::format(
        "blocks: workgroups are merged, {} side by side and {} in turn, so a block "
        "does the work of {}\n",
        shape.merge, shape.repeats, shape.merge * shape.repeats);
  }
  return fmt::format("blocks: each is one workgroup. They are not merged, {}\n",
                     program.facts().cooperates ? "and their invocations work together"
                                                : "because the job is small or they are large");
}

/// The general shader, unless the interior covers the whole grid.
const passes::Shape* widest_shader(const Plan& plan) {
  const auto found = std::ranges::min_element(plan.shaders, {}, &passes::Shape::interior);
  return found != plan.shaders.end() ? &*found : nullptr;
}

std::string dispatch_counts(const Plan& plan) {
  u64 all = 0;
  u64 interior = 0;
  for (const Step& step : plan.round(0)) {
    const auto* dispatch = std::get_if<step::Dispatch>(&step);
    if (dispatch == nullptr) continue;
    ++all;
    interior += plan.shaders[plan.bindings[dispatch->bindings].shader].interior ? 1 : 0;
  }
  return fmt::format("dispatches: {} in each {}{}\n", all, plan.passes_in(0) > 1 ? "trip" : "pass",
                     interior == 0 ? ""
                                   : fmt::format(", {} of them without bounds checks, since every "
                                                 "index there is in range",
                                                 interior));
}

}  // namespace

std::string explain(const Program& program, const Plan& plan) {
  const Job& job = plan.job;
  Reach reach(program, job, plan.homes);
  reach.look_at_values();
  const auto [x, y, z] = program.entry_point().workgroup_size;
  const passes::Shape* widest = widest_shader(plan);
  std::string text = fmt::format(
      "{}: {} workgroups of {} x {} x {} invocations{}\n", program.entry_point().name,
      job.groups ? fmt::format("{} x {} x {}", (*job.groups)[0], (*job.groups)[1], (*job.groups)[2])
                 : "a count on the device of",
      x, y, z, widest != nullptr ? "" : ", so nothing runs");
  for (u32 r = 0; r < job.bound.size(); ++r) {
    const Job::Bound& bound = job.bound[r];
    text += fmt::format("  {}: {}, {}\n", bound.name, readable_bytes(bound.bytes),
                        where(job, plan.homes[r], r));
    if (!program.resources()[r].array || widest == nullptr) continue;
    text += fmt::format("    {} elements, {}\n", bound.length,
                        form(plan, widest->resources[r], reach, r));
  }
  text +=
      textures_of(plan) + trip_of(plan) + tailoring_of(job) +
      (widest != nullptr ? blocks(program, *widest) : "") + dispatch_counts(plan) +
      "These words are explained in quire's docs/profiling.md, under \"Reading explain\".\n"
      "\nThe steps. [a:b] is a range of bytes, and a name in <> is the job's temporary memory.\n" +
      list_steps(plan);
  for (std::size_t i = 0; i < plan.shaders.size(); ++i) {
    text += fmt::format("\n// Shader {}, for {}\n{}", i + 1,
                        plan.shaders[i].interior ? "the interior, where every index is in range"
                                                 : "any part of the grid",
                        program.text(plan.shaders[i]));
  }
  return text;
}

}  // namespace quire::plan
