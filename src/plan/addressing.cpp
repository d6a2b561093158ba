#include "plan/addressing.hpp"

#include <algorithm>
#include <bit>

namespace quire::plan {

namespace {

using Bound = Job::Bound;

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

/// The most that a page of the job's own may take, for a resource.
u64 most_page_bytes(const Program& program, u32 r, const Capabilities& device) {
  // Notes are indexed freely, so on WebGPU each of their pages takes a binding.
  return program.are_notes(r) ? std::min(device.storage_bytes, gibibyte) : device.page_bytes;
}

}  // namespace

u64 scratch_page_bytes(const Program& program, u32 r, const Capabilities& device) {
  return page_bytes_for(program.resources()[r].array->stride, most_page_bytes(program, r, device));
}

u64 least_binding_bytes(const Program& program, const Job& job, u32 resource) {
  const auto bytes = [&](u32 r) { return program.resources()[r].type->bytes; };
  return job.swaps(resource) ? std::max(bytes(job.ping_pong->first), bytes(job.ping_pong->second))
                             : bytes(resource);
}

u64 extent_of(const Program& program, const Job& job, u32 resource) {
  const u64 least = least_binding_bytes(program, job, resource);
  return program.resources()[resource].array ? std::max(job.bound[resource].bytes, least) : least;
}

bool can_address(const Program& program, const Job& job, u32 r) {
  const Bound& bound = job.bound[r];
  const auto widest = [&](u32 one) { return program.widest_scalar_bytes(one); };
  const u32 needed = job.swaps(r)
                         ? std::max(widest(job.ping_pong->first), widest(job.ping_pong->second))
                         : widest(r);
  return bound.address + extent_of(program, job, r) <= bound.capacity_bytes &&
         addressing_in_place(program, job, r).alignment >= needed;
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
  if (has_header && bound.bytes <= most_page_bytes(program, r, device)) return {};
  const u64 page_bytes = scratch_page_bytes(program, r, device);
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

}  // namespace quire::plan
