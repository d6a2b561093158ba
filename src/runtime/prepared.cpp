#include "runtime/prepared.hpp"

#include "plan/streaming.hpp"

namespace quire::runtime {

namespace {

using plan::Home;

Location in_place(const Resource& resource, const plan::Job::Bound& bound, const View& view,
                  const plan::Paging& paging) {
  Location location{.pages = view.storage->pages(bound.address, paging.pages),
                    .paging = paging,
                    .bytes = view.region()};
  // The job may be run again after the array has grown past this end.
  for (Slice& slice : location.bytes) slice.open_end = false;
  const Slice& page = location.pages[0];
  const u64 offset = bound.address % bound.page_bytes;
  location.whole = {page.buffer, offset,
                    resource.array ? page.bytes - offset : round_up(resource.type->bytes, 4)};
  return location;
}

Task<Slice> take_buffer(Runtime& runtime, Prepared& prepared, u64 bytes) {
  Page page = co_await runtime.pool.acquire(bytes);
  const Slice all{page.get(), 0, page->bytes()};
  prepared.buffers.push_back(std::move(page));
  co_return all;
}

Task<> allocate(Runtime& runtime, const Call& call, Prepared& prepared, u32 r) {
  const plan::Program& program = call.kernel->program();
  const Resource& resource = program.resources()[r];
  const plan::Job::Bound& bound = prepared.job.bound[r];
  Location& location = prepared.locations[r];
  const bool split = resource.array && (resource.header_bytes == 0 || location.paging.split_header);
  if (!split || resource.header_bytes > 0) {
    const u64 held = split ? resource.header_bytes : bound.bytes;
    location.whole = co_await take_buffer(runtime, prepared, std::max(held, resource.type->bytes));
    location.bytes.push_back({location.whole.buffer, 0, held, true});
    if (!resource.array) location.whole.bytes = round_up(resource.type->bytes, 4);
  }
  if (!split) co_return;

  const u64 stride = resource.array->stride;
  if (prepared.is(r, Home::Kind::streamed)) {
    const auto reach = plan::reach_of(program, prepared.job, prepared.placement.homes, r);
    const u64 elements =
        plan::window_elements(reach.value(), bound.length, prepared.placement.window_groups);
    const Slice window = co_await take_buffer(runtime, prepared, elements * stride);
    location.pages.push_back(window);
    co_return;
  }
  Storage& array = *prepared.arrays.emplace_back(
      std::make_unique<Storage>(stride, runtime.context.capabilities));
  co_await array.reserve(runtime, std::max<u64>(bound.length, 1) * stride, Storage::Growth::exact);
  array.set_bytes(bound.length * stride);
  location.paging = plan::paging_of(0, bound.length, stride, array.page_bytes());
  location.paging.split_header = resource.header_bytes > 0;
  location.pages = array.pages(0, location.paging.pages);
  std::ranges::copy(array.region(0, array.bytes()), std::back_inserter(location.bytes));
}

Slice slice_for(const rewrite::Slot& slot, Runtime& runtime, const plan::Program& program,
                const Prepared& prepared, std::span<const Location> locations,
                const plan::Dispatch& dispatch) {
  switch (slot.role) {
    case rewrite::Slot::Role::parameters:
      return runtime.queue.immediate_slice(4 * dispatch.parameters.size());
    case rewrite::Slot::Role::page:
      return locations[slot.resource].pages[dispatch.first_pages[slot.resource] + slot.page];
    case rewrite::Slot::Role::indirect_count: return {runtime.control.get(), 0, 16};
    case rewrite::Slot::Role::fault: return prepared.fault;
    case rewrite::Slot::Role::whole: break;
  }
  if (slot.kind != SlotKind::immediate) return locations[slot.resource].whole;
  return runtime.queue.immediate_slice(
      round_up(program.resources()[slot.resource].type->bytes, 16));
}

}  // namespace

Task<> locate(Runtime& runtime, const Call& call, Prepared& prepared) {
  const std::vector<Resource>& resources = call.kernel->program().resources();
  const std::vector<Home>& homes = prepared.placement.homes;
  prepared.locations.resize(resources.size());
  for (u32 r = 0; r < resources.size(); ++r) {
    const plan::Job::Bound& bound = prepared.job.bound[r];
    Location& location = prepared.locations[r];
    location.paging =
        plan::expected_paging(resources[r], bound, homes[r], runtime.context.capabilities);
    if (homes[r].kind == Home::Kind::in_place) {
      location = in_place(resources[r], bound, call.arguments[bound.given].view, location.paging);
    } else if (homes[r].kind != Home::Kind::immediate && !homes[r].shares) {
      co_await allocate(runtime, call, prepared, r);
    }
  }
  for (u32 r = 0; r < resources.size(); ++r) {
    if (homes[r].kind != Home::Kind::in_place) {
      prepared.locations[r].paging = prepared.locations[homes[r].shares.value_or(r)].paging;
    }
  }
  if (prepared.job.checked)
    prepared.fault = co_await take_buffer(runtime, prepared, sizeof(rewrite::Fault));
  if (!prepared.job.groups) prepared.count = co_await take_buffer(runtime, prepared, 16);
}

Task<std::vector<Launch>> bind_launches(Runtime& runtime, const Call& call,
                                        const Prepared& prepared,
                                        std::span<const Location> locations,
                                        plan::GroupRange range) {
  const plan::Program& program = call.kernel->program();
  std::vector<plan::Paging> pagings;
  pagings.reserve(locations.size());
  for (const Location& location : locations) pagings.push_back(location.paging);
  plan::Plan plan = plan::plan_dispatches(program, prepared.job, prepared.placement.homes, pagings,
                                          runtime.context.capabilities, range);

  const auto [x, y, z] = program.entry_point().workgroup_size;
  const u64 block_threads = u64{x} * y * z * plan.general.merge * plan.general.repeats;
  std::vector<Launch> launches(plan.dispatches.size());
  for (std::size_t i = 0; i < launches.size(); ++i) {
    plan::Dispatch& dispatch = plan.dispatches[i];
    Launch& launch = launches[i];
    if (i > 0 && dispatch.interior == plan.dispatches[i - 1].interior &&
        dispatch.first_pages == plan.dispatches[i - 1].first_pages) {
      launch.command.group = launches[i - 1].command.group;
    } else {
      const Pipelines::Variant* variant =
          co_await call.kernel->variant(runtime.context, plan.shape(dispatch));
      std::vector<Slice> slices;
      slices.reserve(variant->slots.size());
      for (const rewrite::Slot& slot : variant->slots) {
        slices.push_back(slice_for(slot, runtime, program, prepared, locations, dispatch));
      }
      launch.command.group = runtime.context.backend->bind(variant->pipeline, slices);
    }
    launch.command.blocks = dispatch.blocks;
    if (!prepared.job.groups) launch.command.indirect = {runtime.control.get(), 16, 12};
    launch.threads = block_threads * dispatch.blocks[0] * dispatch.blocks[1] * dispatch.blocks[2];
    launch.parameters = std::move(dispatch.parameters);
  }
  co_return launches;
}

void record(Runtime& runtime, const Call& call, const Prepared& prepared, const Launch& launch) {
  std::array<Queue::Immediate, backend::Dispatch::max_immediates> immediates{
      std::as_bytes(std::span(launch.parameters))};
  std::size_t count = 1;
  for (u32 r = 0; r < prepared.job.bound.size(); ++r) {
    if (prepared.is(r, Home::Kind::immediate))
      immediates[count++] = bytes_of(call.arguments[prepared.job.bound[r].given].host);
  }
  runtime.queue.dispatch(launch.command, std::span(immediates).first(count), launch.threads);
}

}  // namespace quire::runtime
