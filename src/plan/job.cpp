#include "plan/job.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/ranges.h>

#include "plan/aliases.hpp"
#include "plan/handles.hpp"
#include "plan/notes.hpp"
#include "plan/records.hpp"
#include "plan/tailoring.hpp"

namespace quire::plan {

namespace {

using Kind = Binding::Kind;

/// The resource that each operand is for.
std::vector<const Resource*> match(const Program& program, const std::vector<Operand>& operands) {
  const auto named = std::ranges::count_if(operands, [](const auto& o) { return !o.name.empty(); });
  if (named == 0 && !operands.empty()) return in_order(program, operands.size());
  if (named != std::ssize(operands)) fail("either all bindings must have names, or none");
  std::vector<const Resource*> resources;
  for (const Operand& operand : operands) {
    const Resource* resource = &resource_named(program, operand.name);
    if (std::ranges::find(resources, resource) != resources.end()) {
      fail("'{}' is bound twice", operand.name);
    }
    resources.push_back(resource);
  }
  return resources;
}

bool must_be_writable(const Program& program, const Request& request, const Resource& resource) {
  return writes(program, resource) ||
         (is_written(resource) && resource.name == request.ping_pong.to);
}

void check_access(const Resource& resource, const Operand& operand, bool needs_writing) {
  if (operand.on_device()) return;
  const bool comes_back = operand.kind == Kind::out || operand.kind == Kind::inout;
  if (needs_writing && !comes_back) {
    fail("'{}' is {}, or host memory that can be written (out or inout)", resource.name,
         resource.handle ? "writable, so it needs a texture" : "read_write, so it needs an array");
  }
  if (!is_written(resource) && comes_back) {
    fail("'{}' is read-only, so it cannot be an output", resource.name);
  }
}

[[noreturn]] void mismatch(const Resource& resource, std::string_view given) {
  fail("'{}' was given {}, which does not match its type\n{}", resource.name, given,
       quire::describe(resource.array && resource.header_bytes == 0 ? *resource.array
                                                                    : *resource.type));
}

void check_fixed(const Resource& resource, const Operand& operand, const Capabilities& device) {
  const Type* type = resource.type.get();
  const bool is_uniform = resource.kind == Resource::Kind::uniform;
  const u64 most = is_uniform           ? device.uniform_bytes
                   : device.page_tables ? ir::limit::type_bytes
                                        : device.storage_bytes;
  if (type->bytes > most) {
    fail("'{}' takes {} bytes, over the device's limit of {} for a binding of fixed size",
         resource.name, type->bytes, most);
  }
  // A host struct may be padded to the 16 bytes that uniforms are usually aligned to.
  const bool padded = is_uniform && operand.element.scalar == Scalar::none;
  if (operand.bytes < unpadded_bytes(*type) ||
      operand.bytes > round_up(type->bytes, padded ? 16 : 1)) {
    mismatch(resource, fmt::format("{} bytes", operand.bytes));
  }
}

u32 check_array(const Resource& resource, const Operand& operand) {
  const u64 stride = resource.array->stride;
  if (operand.element != Element{} && operand.element.bytes != stride) {
    mismatch(resource, fmt::format("elements of {} bytes ({}) for a stride of {}",
                                   operand.element.bytes, describe(operand.element), stride));
  }
  if (operand.bytes < resource.header_bytes ||
      (operand.bytes - resource.header_bytes) % stride != 0) {
    mismatch(resource, fmt::format("{} bytes for {}a stride of {}", operand.bytes,
                                   resource.header_bytes > 0
                                       ? fmt::format("a header of {} and ", resource.header_bytes)
                                       : "",
                                   stride));
  }
  const u64 length = (operand.bytes - resource.header_bytes) / stride;
  if (length > u32_max) {
    fail("'{}' has {} elements, over WGSL's limit of {}", resource.name, length, u32_max);
  }
  return static_cast<u32>(length);
}

Job::Bound bind(const Resource& resource, const Operand& operand, const Capabilities& device) {
  check_sort(resource, operand);
  Job::Bound bound{operand};
  bound.name = resource.name;
  bound.written = resource.kind == Resource::Kind::read_write;
  if (resource.array) {
    bound.length = check_array(resource, operand);
  } else {
    check_fixed(resource, operand, device);
  }
  const Scalar wanted = (resource.array ? resource.array : resource.type)->scalar;
  const Scalar given = operand.element.scalar;
  if (given != Scalar::none && wanted != Scalar::none && given != wanted) {
    mismatch(resource, describe(operand.element));
  }
  const Type& type = resource.array ? *resource.array : *resource.type;
  if (const std::string difference = difference_between(type, operand.element); !difference.empty())
    mismatch(resource, difference);
  return bound;
}

/// A `read_write` binding that is never written is as a read-only one, unless it is to come back as
/// zeros. On the device that gains nothing but beside a writer, and WebGPU binds it as it is
/// declared.
void demote_unwritten(const Program& program, const Request& request, Job& job) {
  const auto needs_writing = [&](const Job::Bound& bound) {
    return must_be_writable(program, request, resource_named(program, bound.name));
  };
  for (Job::Bound& bound : job.bound) {
    if (!bound.written || bound.kind == Kind::out || needs_writing(bound)) continue;
    const auto overwrites = [&](const Job::Bound& other) {
      return share_memory(bound, other) && needs_writing(other);
    };
    if (bound.on_device() && std::ranges::none_of(job.bound, overwrites)) continue;
    bound.written = false;
    if (bound.kind == Kind::inout) bound.kind = Kind::in;
  }
}

std::pair<u32, u32> check_ping_pong(const Program& program, const PingPong& names, Job& job) {
  const std::vector<Resource>& used = program.resources();
  const auto place = [&](const std::string& name, Resource::Kind kind, const char* rule) {
    const auto found = std::ranges::find(used, resource_named(program, name).name, &Resource::name);
    if (found == used.end()) fail("ping-pong names '{}', which the entry point does not use", name);
    if (found->kind != kind) fail("ping-pong {}, which '{}' is not", rule, name);
    return static_cast<u32>(found - used.begin());
  };
  if (names.from == names.to) fail("ping-pong needs two bindings, but names '{}' twice", names.to);
  const u32 from = place(names.from, Resource::Kind::read, "starts from read-only storage");
  const u32 to = place(names.to, Resource::Kind::read_write, "goes to read_write storage");
  const auto layout = [&](u32 r) {
    return std::pair(used[r].header_bytes,
                     used[r].array ? used[r].array->stride : used[r].type->bytes);
  };
  if (layout(from) != layout(to) || !used[from].array != !used[to].array) {
    fail("ping-pong needs one layout, but '{}' is {} and '{}' is {}", names.from,
         used[from].type->name, names.to, used[to].type->name);
  }
  if (job.bound[from].bytes != job.bound[to].bytes) {
    const auto size = [&](u32 r) {
      return used[r].array ? job.bound[r].length : job.bound[r].bytes;
    };
    fail("ping-pong needs one length, but '{}' has {} and '{}' has {}", names.from, size(from),
         names.to, size(to));
  }
  job.bound[from].written = true;
  return {from, to};
}

std::array<i64, 3> default_grid(const Program& program, const Job& job) {
  for (std::size_t r = 0; r < job.bound.size(); ++r) {
    const Resource& resource = program.resources()[r];
    if (resource.array && resource.kind == Resource::Kind::read_write)
      return {job.bound[r].length, 1, 1};
  }
  for (std::size_t h = 0; h < job.handles.size(); ++h) {
    const TextureShape& shape = job.handles[h].shape;
    if (is_written(program.handles()[h])) return {shape.size[0], shape.size[1], shape.slices()};
  }
  fail(
      "'{}' uses no read_write runtime-sized array to take its size from, nor a writable texture, "
      "so give 'over' or 'groups'",
      program.entry_point().name);
}

void check_grid(const Program& program, const Request& request, Job& job) {
  const bool in_groups = request.groups.given();
  if (in_groups && request.over.given()) fail("give either 'over' or 'groups', not both");
  const GridRequest& grid = in_groups ? request.groups : request.over;
  if (grid.array) {
    if (grid.array->element.scalar != Scalar::u32 || grid.array->bytes == 0 ||
        grid.array->bytes > 12) {
      fail("a grid on the device must be one to three u32, not {} bytes of {}", grid.array->bytes,
           describe(grid.array->element));
    }
    job.count = {*grid.array, request.operands.size()};
    if (!in_groups) job.count_unit = program.entry_point().workgroup_size;
    return;
  }

  const std::array size = grid.size ? *grid.size : default_grid(program, job);
  std::array<u32, 3> groups{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const char name = "xyz"[axis];
    const u32 width = program.entry_point().workgroup_size[axis];
    if (size[axis] < 0) fail("the grid's size on {} is {}, which is negative", name, size[axis]);
    if (size[axis] == 0 && in_groups) fail("the number of workgroups on {} is zero", name);
    const u64 count = divide_up(static_cast<u64>(size[axis]), in_groups ? 1 : width);
    const u64 most =
        program.facts().uses_global_id ? std::min((u32_max + 1) / width, u32_max) : u32_max;
    if (count > most) {
      fail("{} workgroups on {} are over the limit of {}, past which ids do not fit in a u32",
           count, name, most);
    }
    groups[axis] = static_cast<u32>(count);
    if (!in_groups) job.invocations[axis] = static_cast<u64>(size[axis]);
  }
  job.groups = groups;
  job.has_default_grid = !grid.size;
}

}  // namespace

u32 Operand::word_at(u64 offset) const {
  u32 word = 0;
  std::memcpy(&word, value.data() + offset, sizeof word);
  return word;
}

bool Operand::overlaps(const Operand& other) const {
  return on_device() == other.on_device() && memory == other.memory && triples == other.triples &&
         std::max(address, other.address) < std::min(address + bytes, other.address + other.bytes);
}

bool Operand::same_bytes(const Operand& other) const {
  return overlaps(other) && address == other.address && bytes == other.bytes;
}

Job check_job(const Program& program, const Request& request, const Capabilities& device) {
  if (request.passes == 0) fail("a job needs at least one pass");
  Job job;
  job.passes = request.passes;
  job.checked = request.checked;
  job.can_fail = request.checked || program.notes().can_report();
  job.tailored = request.tailored;
  job.summaries = request.summaries;
  job.part = request.part;

  const std::vector<const Resource*> targets = match(program, request.operands);
  const std::vector<Resource>& used = program.resources();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    check_access(*targets[i], request.operands[i], must_be_writable(program, request, *targets[i]));
    const std::vector<std::string>& names = program.entry_point().resources;
    const bool idle = std::ranges::find(names, targets[i]->name) == names.end();
    if (idle && request.operands[i].kind == Kind::out) {
      job.idle_outputs.push_back({request.operands[i], i});
      job.idle_outputs.back().name = targets[i]->name;
    }
  }
  const auto operand_for = [&](const Resource& resource) {
    const auto found = std::ranges::find(targets, resource.name, &Resource::name);
    if (found == targets.end()) {
      fail("'{}' uses '{}', but nothing is bound to it", program.entry_point().name, resource.name);
    }
    return static_cast<std::size_t>(found - targets.begin());
  };
  for (const Resource& resource : used) {
    if (program.are_notes(job.bound.size())) break;
    const std::size_t given = operand_for(resource);
    job.bound.emplace_back(bind(resource, request.operands[given], device)).given = given;
  }
  for (const Resource& resource : program.handles()) {
    const std::size_t given = operand_for(resource);
    job.handles.emplace_back(bind_handle(resource, request.operands[given], device)).given = given;
  }
  demote_unwritten(program, request, job);
  const PingPong& swapped = request.ping_pong;
  if ((!swapped.from.empty() || !swapped.to.empty()) && !swaps_textures(program, swapped))
    job.ping_pong = check_ping_pong(program, swapped, job);
  check_handles(program, swapped, job);
  check_grid(program, request, job);
  if (program.are_notes(job.bound.size())) job.bound.push_back(bind_notes(program, job));
  resolve_aliases(program, job);
  choose_conversions(job);
  for (u32 r = 0; r < used.size() && job.tailored; ++r) {
    // Ping-pong may start from a `uniform`.
    if (job.swaps(r)) job.bound[r].steady.reset();
    job.bound[r].sizes = sizes_of(program, r, job.bound[r]);
  }
  return job;
}

bool writes(const Program& program, const Resource& resource) {
  if (resource.handle) return is_written(resource);
  const auto found = std::ranges::find(program.resources(), resource.name, &Resource::name);
  return found != program.resources().end() &&
         program.facts()
             .resources[static_cast<std::size_t>(found - program.resources().begin())]
             .written;
}

std::vector<const Resource*> in_order(const Program& program, std::size_t count) {
  const std::vector<std::string>& names = program.entry_point().resources;
  const std::vector<Resource>& all = program.reflection().resources;
  std::vector<const Resource*> used;
  used.reserve(names.size());
  for (const std::string& name : names) used.push_back(&resource_named(program, name));
  if (count == used.size()) return used;
  std::vector<const Resource*> with_idle;
  for (const Resource& resource : all) {
    const auto rival = std::ranges::find_if(used, [&](const Resource* other) {
      return other->group == resource.group && other->binding == resource.binding;
    });
    if (rival == used.end() ? resource.kind != Resource::Kind::opaque : *rival == &resource)
      with_idle.push_back(&resource);
  }
  if (count != with_idle.size()) {
    fail("{} bindings were given, but '{}' uses {}: {}", count, program.entry_point().name,
         names.size(), quoted_list(names));
  }
  return with_idle;
}

const Resource& resource_named(const Program& program, std::string_view name) {
  const std::vector<Resource>& all = program.reflection().resources;
  if (const auto found = std::ranges::find(all, name, &Resource::name); found != all.end())
    return *found;
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Resource& resource : all) names.push_back(resource.name);
  fail("the kernel has no binding '{}'; it has {}", name, quoted_list(names));
}

std::string describe(const passes::Fault& fault, const Job& job) {
  if (fault.resource < passes::Fault::first_handle) {
    const Job::Bound& array = job.bound[fault.resource];
    return fmt::format("index {} is out of range for '{}', which has {} elements",
                       static_cast<i64>(u64{fault.index[1]} << 32 | fault.index[0]), array.name,
                       array.length);
  }
  const Job::Handle& texture = job.handles[fault.resource - passes::Fault::first_handle];
  const TextureShape& shape = texture.shape;
  const auto index = std::bit_cast<std::array<std::int32_t, 4>>(fault.index);
  std::string texel = fmt::format("({})", fmt::join(std::span(index).first(shape.axes), ", "));
  if (shape.axes == 2 && (shape.layers > 1 || index[2] != 0))
    texel += fmt::format(" of layer {}", index[2]);
  if (index[3] != 0)
    texel += fmt::format(" in {} {}", shape.samples > 1 ? "sample" : "level", index[3]);
  return fmt::format("texel {} is out of range for '{}', which is {}", texel, texture.name,
                     describe(shape));
}

std::string describe(Element element) {
  if (element == Element{}) return "raw bytes";
  if (element.scalar == Scalar::none) return fmt::format("records of {} bytes", element.bytes);
  const u32 count = element.bytes / bytes_of(element.scalar);
  return fmt::format("{}{}", count > 1 ? fmt::format("{} x ", count) : "", name_of(element.scalar));
}

}  // namespace quire::plan
