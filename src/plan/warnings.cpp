#include "plan/warnings.hpp"

namespace quire::plan {

namespace {

/// A smaller copy takes about as long as starting a job does.
constexpr u64 costly_copy_bytes = 16 * mebibyte;

}  // namespace

std::vector<Warning> warnings_for(const Program& program, const Capabilities& device) {
  const u32 depth = program.facts().branch_depth;
  if (device.branch_depth == 0 || depth <= device.branch_depth) return {};
  return {{"depth",
           fmt::format("its branches nest about {} deep, counting each `else if` and early exit, "
                       "and this driver may take the wrong one past {}; use a `switch` whose cases "
                       "do not return, or another adapter",
                       depth, device.branch_depth)}};
}

std::vector<Warning> warnings_for(const Program& program, const Plan& plan) {
  const Job& job = plan.job;
  std::vector<Warning> warnings;
  for (std::size_t r = 0; r < job.bound.size(); ++r) {
    const Job::Bound& bound = job.bound[r];
    const Home& home = plan.homes[r];
    if (home.kind == Home::Kind::streamed && !home.obstacle.empty() && !home.shares) {
      warnings.push_back(
          {"stream of " + bound.name, fmt::format("'{}' ({}) streams slowly: {}", bound.name,
                                                  readable_bytes(bound.bytes), home.obstacle)});
    }
    if (home.kind == Home::Kind::spilled && !home.shares) {
      warnings.push_back(
          {"spill of " + bound.name,
           fmt::format("'{}' ({}) does not fit on the device, so the kernel uses a copy in host "
                       "memory, which is slow. It cannot stream: {}",
                       bound.name, readable_bytes(bound.bytes), home.obstacle)});
    }
    if (bound.mirroring == Mirroring::never_flushed) {
      warnings.push_back(
          {"flush of " + bound.name,
           fmt::format("'{}' is the array of a mirror that was never flushed, so it is empty",
                       bound.name)});
    }
    if (bound.mirroring != Mirroring::none &&
        (program.facts().resources[r].written || job.swaps(narrow<u32>(r)))) {
      warnings.push_back(
          {"mirror " + bound.name,
           fmt::format("'{}' is the array of a mirror, which does not see what the kernel writes, "
                       "and whose next flush may undo it",
                       bound.name)});
    }
    const bool is_avoidable = home.reason == misaligned || home.reason == unpadded;
    if (!is_avoidable || bound.bytes < costly_copy_bytes) continue;
    warnings.push_back({"copy of " + bound.name,
                        fmt::format("'{}' ({}) is copied for each run, because {}", bound.name,
                                    readable_bytes(bound.bytes), home.reason)});
  }
  for (const TextureScratch& texture : plan.textures) {
    if (texture.reason != other_axes || texture.shape.bytes() < costly_copy_bytes) continue;
    const std::string& name = job.handles[texture.handle].name;
    warnings.push_back(
        {"copy of " + name, fmt::format("'{}' ({}) is copied for each run, because {}", name,
                                        readable_bytes(texture.shape.bytes()), other_axes)});
  }
  if (job.can_fail && plan.trip) {
    warnings.push_back({"checked stream",
                        "this job does not fit in the memory limit and streams, so host memory is "
                        "written even if a check or an assertion fails"});
  }
  return warnings;
}

}  // namespace quire::plan
