#include "plan/residence.hpp"

#include <algorithm>

#include "plan/addressing.hpp"

namespace quire::plan {

namespace {

/// Whole pages of `memory`, which is as long as its capacity, from the one that holds `offset`.
std::vector<Place> pages_of(const Place& memory, u64 page_bytes, u64 offset, u32 count) {
  std::vector<Place> pages;
  for (u64 at = round_down(offset, page_bytes); pages.size() < count; at += page_bytes)
    pages.push_back(memory.part(at, std::min(page_bytes, memory.bytes - at)));
  return pages;
}

Residence in_place(const Resource& resource, const Job::Bound& bound, const Paging& paging) {
  const Place origin = origin_of(bound);
  Residence residence{.parts = {origin}};
  residence.pages = pages_of({origin.in, origin.index, 0, bound.capacity_bytes}, bound.page_bytes,
                             bound.address, paging.pages);
  const Place& page = residence.pages[0];
  residence.whole = origin.part(0, resource.array ? page.offset + page.bytes - origin.offset
                                                  : round_up(resource.type->bytes, 4));
  return residence;
}

/// For a shader that reaches all of `place` through one slot.
Residence in_one_piece(const Place& place, u64 extent) {
  return {.parts = {place}, .whole = place.part(0, extent), .pages = {place.part(0, extent)}};
}

Residence on_host(Plan& plan, u32 r, u64 extent) {
  const Place place{Place::In::shared, r, plan.shared_bytes, plan.job.bound[r].bytes};
  plan.shared_bytes += round_up(extent, binding_alignment);
  return in_one_piece(place, extent);
}

Residence in_scratch(const Program& program, const Capabilities& device, Plan& plan, u32 r) {
  const Resource& resource = program.resources()[r];
  const Job::Bound& bound = plan.job.bound[r];
  Residence residence;
  const bool has_pages =
      resource.array && (resource.header_bytes == 0 || plan.pagings[r].split_header);
  if (!has_pages || resource.header_bytes > 0) {
    const u64 held = has_pages ? resource.header_bytes : bound.bytes;
    residence.whole = add_scratch(plan, bound.name + (has_pages ? "'s header" : ""), held,
                                  least_binding_bytes(program, plan.job, r));
    residence.parts.push_back(residence.whole.part(0, held));
  }
  if (!has_pages) return residence;

  const u64 stride = resource.array->stride;
  if (plan.homes[r].kind == Home::Kind::streamed) {
    const WindowSize& size = plan.trip.value().windows[r];
    residence.pages.push_back(add_scratch(plan, bound.name + "'s window", size.elements * stride));
    if (plan.trip->alternates) {
      residence.second = add_scratch(plan, bound.name + "'s other window", size.elements * stride);
    } else if (size.margin > 0) {
      residence.second = add_scratch(plan, bound.name + "'s margin", size.margin * stride);
    }
    residence.parts.push_back(origin_of(bound).part(resource.header_bytes, bound.length * stride));
    return residence;
  }
  const Place all = add_scratch(plan, bound.name, bound.length * stride, stride);
  const u64 page_bytes = scratch_page_bytes(program, r, device);
  if (device.page_tables) {
    // Without a table it is one page, however long.
    if (plan.pagings[r].addressing.page_bytes != 0 || all.bytes <= page_bytes)
      plan.scratch.back().page_bytes = page_bytes;
    residence.pages = {all};
  } else {
    plan.scratch.back().page_bytes = page_bytes;
    residence.pages = pages_of(all, page_bytes, 0, plan.pagings[r].pages);
  }
  residence.parts.push_back(all.part(0, bound.length * stride));
  return residence;
}

/// The rest of the part that holds `offset`.
Place rest_from(const std::vector<Place>& parts, u64 offset) {
  auto part = parts.begin();
  for (; offset >= part->bytes; ++part) offset -= part->bytes;
  return part->part(offset, part->bytes - offset);
}

}  // namespace

Place origin_of(const Job::Bound& bound) {
  const auto operand = static_cast<u32>(bound.given);
  if (bound.on_device())
    return {bound.triples ? Place::In::triples : Place::In::array, operand, bound.address,
            bound.bytes};
  const bool is_converted = bound.original != nullptr && !bound.is_packed_whole;
  return {is_converted ? Place::In::converted : Place::In::host, operand, 0, bound.bytes};
}

Place add_scratch(Plan& plan, std::string name, u64 used_bytes, u64 least_bytes) {
  const u64 bytes = round_up(std::max(used_bytes, least_bytes), 4);
  plan.scratch.push_back({std::move(name), bytes, buffer_bytes_for(bytes), used_bytes});
  return {Place::In::scratch, static_cast<u32>(plan.scratch.size() - 1), 0, bytes};
}

std::vector<Residence> settle_resources(const Program& program, const Capabilities& device,
                                        Plan& plan) {
  std::vector<Residence> residences(plan.job.bound.size());
  for (u32 r = 0; r < residences.size(); ++r) {
    const Resource& resource = program.resources()[r];
    const Job::Bound& bound = plan.job.bound[r];
    const Home& home = plan.homes[r];
    plan.pagings.push_back(paging_at(program, plan.job, r, home, device));
    if (home.kind == Home::Kind::in_place && device.page_tables) {
      residences[r] = in_one_piece(origin_of(bound), extent_of(program, plan.job, r));
    } else if (home.kind == Home::Kind::on_host) {
      residences[r] = on_host(plan, r, extent_of(program, plan.job, r));
    } else if (home.kind == Home::Kind::in_place) {
      residences[r] = in_place(resource, bound, plan.pagings[r]);
    } else if (home.kind == Home::Kind::immediate) {
      residences[r].whole = {Place::In::immediates, 0, 0, round_up(resource.type->bytes, 16)};
      plan.immediates.push_back(origin_of(bound));
    } else if (!home.shares) {
      residences[r] = in_scratch(program, device, plan, r);
      plan.scratch.back().is_spilled = home.kind == Home::Kind::spilled;
    }
    if (home.kind == Home::Kind::streamed)
      plan.pagings[r].runs = plan.trip.value().windows[home.shares.value_or(r)].runs;
  }
  return residences;
}

void add_moves(Steps& steps, const std::vector<Place>& from, u64 from_offset,
               const std::vector<Place>& to, u64 to_offset, u64 bytes) {
  for (u64 done = 0; done < bytes;) {
    const Place source = rest_from(from, from_offset + done);
    const Place target = rest_from(to, to_offset + done);
    const u64 count = std::min({source.bytes, target.bytes, bytes - done});
    if (!source.is_on_host() || !target.is_on_host())
      steps.emplace_back(step::Move{source.part(0, count), target.part(0, count)});
    done += count;
  }
}

}  // namespace quire::plan
