#include "plan/placement.hpp"

#include <algorithm>
#include <bit>

#include "plan/addressing.hpp"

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
        device_.takes_spirv() ? device_.uniform_bytes - block_reserve_bytes : ~u64{0};
    for (u32 r = 0; r < job_.bound.size(); ++r) {
      const Resource& resource = program_.resources()[r];
      const Bound& bound = job_.bound[r];
      Home& home = homes_.emplace_back();
      if (bound.on_device()) {
        if (bound.triples) {
          home.reason = unpadded;
        } else if ((bound.uses & (program_.fits_uniform_buffer(r) ? use::uniform : use::storage)) ==
                   0) {
          home.reason = "the application's buffer is not for such a binding";
        } else if (device_.page_tables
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
               first_page(bound) == first_page(job_.bound[neighbours[0]]) &&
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
    // The pages of an application's buffer are all that one buffer.
    const bool is_one_buffer = x.joined_bytes == x.capacity_bytes;
    return homes_[a].kind == Home::Kind::in_place && homes_[b].kind == Home::Kind::in_place &&
           x.memory == y.memory &&
           (is_one_buffer || (first_page(x) <= last_page(y) && first_page(y) <= last_page(x)));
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
    if (!write.written || !read.indexed) return true;
    if (!read.linear || !write.linear || read.written_before_read[writer] || !job_.is_line())
      return false;
    const auto [width, height, depth] = program_.entry_point().workgroup_size;
    const std::optional both = hull(*read.linear, *write.linear, width);
    if (!both || height * depth != 1) return false;
    const i64 step = width == 1 ? both->per_group : both->per_thread;
    return both->per_group == step * width && both->high - both->low < step &&
           both->per_group * job_.groups.value()[0] <= i64{1} << 32;
  }

  const Program& program_;
  const Job& job_;
  const Capabilities& device_;
  std::vector<Home> homes_;
};

}  // namespace

std::vector<Home> place(const Program& program, const Job& job, const Capabilities& device) {
  return Placer(program, job, device).run();
}

void spare_copies(const Program& program, const Job& job, const Capabilities& device,
                  std::vector<Home>& homes) {
  u64 room = std::min(device.shared_bytes, converted_piece_bytes);
  if (room == 0 || job.passes != 1 || job.can_fail || !job.is_line()) return;
  for (u32 r = 0; r < homes.size(); ++r) {
    const Resource& resource = program.resources()[r];
    const analysis::ResourceFacts& facts = program.facts().resources[r];
    if (homes[r].kind != Home::Kind::temporary || homes[r].shares || job.bound[r].on_device() ||
        !facts.linear || resource.header_bytes > 0 || facts.atomic || facts.used_in_loop) {
      continue;
    }
    const Linear reach = facts.linear->by_group(program.entry_point().workgroup_size[0]);
    const u64 extent = extent_of(program, job, r);
    const u64 bytes = round_up(extent, binding_alignment);
    if (reach.high - reach.low >= 2 * reach.per_group || bytes > room ||
        extent > page_bytes_for(resource.array->stride, device.page_bytes)) {
      continue;
    }
    homes[r].kind = Home::Kind::on_host;
    room -= bytes;
  }
}

}  // namespace quire::plan
