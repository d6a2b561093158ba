#include "plan/placement.hpp"

#include <algorithm>
#include <bit>

#include "plan/streaming.hpp"

namespace quire::plan {

namespace {

using analysis::Linear;
using Bound = Job::Bound;

u64 first_page(const Bound& bound) { return bound.address / bound.page_bytes; }
u64 last_page(const Bound& bound) {
  return (bound.address + std::max<u64>(bound.bytes, 1) - 1) / bound.page_bytes;
}

/// What a SPIR-V shader's block may take for the job's parameters and for addresses.
constexpr u64 block_reserve_bytes = 12 * kibibyte;

/// For `extent` bytes from `address` in pages, of which the first `joined_bytes` lie together.
/// `stride` is 0 unless they are all elements.
passes::Addressing addressing_of(u64 stride, u64 address, u64 extent, u64 page_bytes,
                                 u64 joined_bytes) {
  passes::Addressing addressing;
  if (address + extent > joined_bytes && address % page_bytes + extent > page_bytes) {
    // A shader finds the page in 32 bits. Only elements of hundreds of megabytes come near that.
    if ((address % page_bytes + extent) >> std::countr_zero(page_bytes) > u32_max)
      fail("{} is over the limit for an array with pages of {} bytes", readable_bytes(extent),
           page_bytes);
    addressing.page_bytes = page_bytes;
    addressing.straddles = stride == 0 || address % stride != 0 || page_bytes % stride != 0;
  }
  // An element is no better aligned than its stride, and to tell more would cost pipelines.
  const u64 offsets = addressing.alignment | address | addressing.page_bytes | stride;
  addressing.alignment = 1U << std::countr_zero(offsets);
  return addressing;
}

passes::Addressing addressing_in_place(const Program& program, const Job& job, u32 r) {
  const Bound& bound = job.bound[r];
  const Resource& resource = program.resources()[r];
  const u64 stride = resource.array && resource.header_bytes == 0 ? resource.array->stride : 0;
  return addressing_of(stride, bound.address, extent_of(program, job, r), bound.page_bytes,
                       bound.joined_bytes);
}

/// Whether a device array can be reached by address as it lies.
bool can_address(const Program& program, const Job& job, u32 r) {
  const Bound& bound = job.bound[r];
  const auto widest = [&](u32 one) { return program.widest_scalar_bytes(one); };
  const u32 needed = job.swaps(r)
                         ? std::max(widest(job.ping_pong->first), widest(job.ping_pong->second))
                         : widest(r);
  return bound.address + extent_of(program, job, r) <= bound.capacity_bytes &&
         addressing_in_place(program, job, r).alignment >= needed;
}

/// Whether a device array can be bound as it lies.
bool lines_up(const Resource& resource, const Bound& bound, u64 least_bytes) {
  const u64 skipped = bound.address % bound.page_bytes;
  const u64 room = std::min(bound.page_bytes - skipped, bound.capacity_bytes - bound.address);
  const bool one_page = first_page(bound) == last_page(bound);
  if (!resource.array || resource.header_bytes > 0) {
    return one_page && skipped % binding_alignment == 0 && room >= least_bytes;
  }
  const u64 stride = resource.array->stride;
  if (skipped % stride != 0 || room < stride) return false;
  return one_page ||
         (bound.page_bytes % stride == 0 && std::has_single_bit(bound.page_bytes / stride) &&
          skipped / stride + bound.length <= u32_max + 1);
}

class Placer {
 public:
  Placer(const Program& program, const Job& job, const Capabilities& device)
      : program_(program), job_(job), device_(device) {}

  std::vector<Home> run() {
    // The job's own parameters take one.
    u32 immediates = device_.immediates - 1;
    u64 immediate_bytes =
        device_.dialect == Dialect::spirv ? device_.uniform_bytes - block_reserve_bytes : ~u64{0};
    for (u32 r = 0; r < job_.bound.size(); ++r) {
      const Resource& resource = program_.resources()[r];
      const Bound& bound = job_.bound[r];
      Home& home = homes_.emplace_back();
      if (bound.on_device()) {
        if (device_.page_tables
                ? can_address(program_, job_, r)
                : lines_up(resource, bound, least_binding_bytes(program_, job_, r))) {
          home.kind = Home::Kind::in_place;
        } else {
          home.reason = misaligned;
        }
      } else if (bound.kind == Binding::Kind::uniform && program_.fits_uniform_buffer(r) &&
                 immediates > 0 && resource.type->bytes <= immediate_bytes) {
        home.kind = Home::Kind::immediate;
        --immediates;
        immediate_bytes -= resource.type->bytes;
      }
    }
    // Writers first, since what a reader can share depends on where they end up.
    for (const bool writers : {true, false}) {
      for (u32 r = 0; r < homes_.size(); ++r) {
        if (job_.bound[r].written == writers) settle(r);
      }
    }
    return std::move(homes_);
  }

 private:
  void settle(u32 r) {
    const Bound& bound = job_.bound[r];
    std::vector<u32> overlapped;
    std::vector<u32> neighbours;
    for (u32 w = 0; w < (bound.written ? r : homes_.size()); ++w) {
      if (!job_.bound[w].changes()) continue;
      // Host memory that ping-pong starts from is read once, and then lives on as a copy.
      if (!bound.written && bound.overlaps(job_.bound[w])) overlapped.push_back(w);
      if (!device_.page_tables && !homes_[w].shares && share_a_page(r, w)) neighbours.push_back(w);
    }
    Home& home = homes_[r];
    if (overlapped.size() == 1 && bound.same_bytes(job_.bound[overlapped[0]]) &&
        cannot_tell(r, overlapped[0])) {
      const Home& writer = homes_[overlapped[0]];
      home = {.kind = writer.kind, .shares = writer.shares.value_or(overlapped[0])};
    } else if (!overlapped.empty()) {
      home = {.snapshot_of = overlapped,
              .reason = "the kernel could tell that it is being written"};
    } else if (neighbours.size() == 1 && in_one_page(r) && in_one_page(neighbours[0]) &&
               can_share(r, neighbours[0])) {
      home.shares = neighbours[0];
    } else if (!neighbours.empty()) {
      home = {.reason = "WebGPU cannot bind one page both ways"};
    }
  }

  [[nodiscard]] bool in_one_page(u32 r) const {
    return first_page(job_.bound[r]) == last_page(job_.bound[r]);
  }

  [[nodiscard]] bool share_a_page(u32 a, u32 b) const {
    const Bound& x = job_.bound[a];
    const Bound& y = job_.bound[b];
    return homes_[a].kind == Home::Kind::in_place && homes_[b].kind == Home::Kind::in_place &&
           x.memory == y.memory && first_page(x) <= last_page(y) && first_page(y) <= last_page(x);
  }

  /// Whether `r` can be reached through the variables of `writer`. Loads from writable storage are
  /// not uniform, which could make a legal barrier illegal.
  [[nodiscard]] bool can_share(u32 r, u32 writer) const {
    const Resource& a = program_.resources()[r];
    const Resource& b = program_.resources()[writer];
    return a.array && a.array == b.array && a.header_bytes == 0 && b.header_bytes == 0 &&
           program_.facts().resources[r].atomic == program_.facts().resources[writer].atomic &&
           !job_.swaps(r) && !job_.swaps(writer) &&
           (job_.bound[r].written || !program_.facts().cooperates);
  }

  /// Whether each invocation has elements of its own, and reads them before it writes any.
  [[nodiscard]] bool cannot_tell(u32 reader, u32 writer) const {
    if (!can_share(reader, writer) || job_.bound[writer].kind == Binding::Kind::out) return false;
    const analysis::ResourceFacts& read = program_.facts().resources[reader];
    const analysis::ResourceFacts& write = program_.facts().resources[writer];
    if (!write.written || (!read.reach && !read.free_access)) return true;
    if (!read.reach || !write.reach || read.written_before_read[writer] || !job_.groups)
      return false;
    const auto [width, height, depth] = program_.entry_point().workgroup_size;
    const std::optional both = hull(*read.reach, *write.reach, width);
    if (!both || height * depth != 1 || (*job_.groups)[1] != 1 || (*job_.groups)[2] != 1)
      return false;
    const i64 step = width == 1 ? both->per_group : both->per_thread;
    return both->per_group == step * width && both->high - both->low < step &&
           both->per_group * (*job_.groups)[0] <= i64{1} << 32;
  }

  const Program& program_;
  const Job& job_;
  const Capabilities& device_;
  std::vector<Home> homes_;
};

/// Leaves in host memory the small arrays that cross the link only about once whoever moves them.
void spare_copies(const Program& program, const Job& job, const Capabilities& device,
                  std::vector<Home>& homes) {
  const bool is_line = job.groups && (*job.groups)[1] == 1 && (*job.groups)[2] == 1;
  if (job.passes != 1 || job.checked || !is_line || !program.facts().brief) return;
  u64 room = device.shared_bytes;
  for (u32 r = 0; r < homes.size(); ++r) {
    const Resource& resource = program.resources()[r];
    if (homes[r].kind != Home::Kind::temporary || homes[r].shares || job.bound[r].on_device() ||
        !resource.array || resource.header_bytes > 0 || program.facts().resources[r].atomic) {
      continue;
    }
    const std::optional reach = reach_of(program, job, homes, r);
    const u64 extent = extent_of(program, job, r);
    const u64 bytes = round_up(extent, binding_alignment);
    if (!reach || reach->high - reach->low >= 2 * reach->per_group || bytes > room ||
        extent > page_bytes_for(resource.array->stride, device.page_bytes)) {
      continue;
    }
    homes[r].kind = Home::Kind::on_host;
    room -= bytes;
  }
}

}  // namespace

Placement place(const Program& program, const Job& job, const Capabilities& device, u64 free_bytes,
                const Forced& forced) {
  Placement placement{Placer(program, job, device).run()};
  choose_streams(program, job, device, free_bytes, forced, placement);
  if (placement.window_groups == 0) spare_copies(program, job, device, placement.homes);
  return placement;
}

u64 least_binding_bytes(const Program& program, const Job& job, u32 resource) {
  const auto bytes = [&](u32 r) { return program.resources()[r].type->bytes; };
  return job.swaps(resource) ? std::max(bytes(job.ping_pong->first), bytes(job.ping_pong->second))
                             : bytes(resource);
}

std::optional<Linear> reach_of(const Program& program, const Job& job,
                               const std::vector<Home>& homes, u32 resource) {
  const u32 width = program.entry_point().workgroup_size[0];
  const u32 owner = homes[resource].shares.value_or(resource);
  std::optional<Linear> reach;
  for (u32 r = 0; r < homes.size(); ++r) {
    const analysis::ResourceFacts& facts = program.facts().resources[r];
    if (homes[r].shares.value_or(r) != owner || (!facts.reach && !facts.free_access)) continue;
    reach = reach && facts.reach ? hull(*reach, *facts.reach, width) : facts.reach;
    if (!reach) return std::nullopt;
  }
  const Linear all = reach.value_or(Linear{}).by_group(width);
  if (!job.groups && all.per_group != 0) return std::nullopt;

  // An index that wraps round could come back into range far away.
  constexpr i64 modulus = i64{1} << 32;
  const i64 last_group = job.groups ? std::max<i64>((*job.groups)[0], 1) - 1 : 0;
  const bool wraps = all.low + modulus < job.bound[resource].length ||
                     all.per_group * last_group >= modulus - all.high;
  return wraps ? std::nullopt : std::optional(all);
}

std::pair<u64, u64> elements_reached(const Linear& reach, u32 length, u64 first, u64 end) {
  const auto at = [&](u64 group, i64 extra) {
    return static_cast<u64>(
        std::clamp<i64>(reach.per_group * static_cast<i64>(group) + extra, 0, length));
  };
  return {at(first, reach.low), at(end - 1, reach.high + 1)};
}

u64 extent_of(const Program& program, const Job& job, u32 resource) {
  const u64 least = least_binding_bytes(program, job, resource);
  return program.resources()[resource].array ? std::max(job.bound[resource].bytes, least) : least;
}

Paging paging_at(const Program& program, const Job& job, u32 r, const Home& home,
                 const Capabilities& device) {
  const Resource& resource = program.resources()[r];
  const Bound& bound = job.bound[r];
  if (home.kind == Home::Kind::in_place && device.page_tables)
    return {.addressing = addressing_in_place(program, job, r)};
  if (!resource.array) return {};
  const u64 stride = resource.array->stride;
  const bool has_header = resource.header_bytes > 0;
  if (home.kind == Home::Kind::streamed) return {.split_header = has_header};
  if (home.kind == Home::Kind::in_place) {
    return has_header ? Paging{} : paging_of(bound.address, bound.length, stride, bound.page_bytes);
  }
  if (has_header && bound.bytes <= device.page_bytes) return {};
  const u64 page_bytes = page_bytes_for(stride, device.page_bytes);
  Paging paging = paging_of(0, bound.length, stride, page_bytes);
  if (device.page_tables) {
    const u64 bytes = bound.length * stride;
    paging = {.addressing =
                  addressing_of(stride, 0, bytes, page_bytes,
                                buffer_bytes_for(bytes) <= device.allocation_bytes ? bytes : 0)};
  }
  paging.split_header = has_header;
  return paging;
}

std::string why_not_windowed(const Program& program, const Job& job, u32 resource) {
  const analysis::ResourceFacts& facts = program.facts().resources[resource];
  if (!program.resources()[resource].array) return "it has a fixed size";
  if (facts.free_access) {
    return fmt::format(
        "the access {:.60} at {} is not proved to stay near the invocation's own index",
        program.source().text(*facts.free_access), program.source().locate(*facts.free_access));
  }
  return job.groups ? "its accesses lie too far apart"
                    : "the grid's size is known only on the device";
}

}  // namespace quire::plan
