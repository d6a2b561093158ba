#include "compile/program.hpp"

#include <algorithm>

#include "compile/doubles.hpp"
#include "compile/support.hpp"
#include "embedded/notes.hpp"
#include "write/spirv/writer.hpp"
#include "write/wgsl/writer.hpp"

namespace quire::compile {

namespace {

#ifdef __EMSCRIPTEN__
constexpr bool is_browser = true;
#else
constexpr bool is_browser = false;
#endif

[[maybe_unused]] bool uses_subgroups(const ir::Module& module) {
  bool found = std::ranges::any_of(module.entry->parameters,
                                   [](ir::Value taken) { return is_per_subgroup(taken->input()); });
  for (const ir::Function* function : ir::functions_of(module)) {
    ir::each_instruction(function->body, [&](const ir::Instruction& instruction) {
      found |= effect_of(instruction.op) == ir::Effect::subgroup;
    });
  }
  return found;
}

/// For a module whose bindings are `slots`.
Shader write_shader(ir::Module module, std::span<const passes::Slot> slots,
                    const Capabilities& device, [[maybe_unused]] const passes::Observer& observer) {
  Shader shader{.slots = types_of(module, slots)};
#ifndef __EMSCRIPTEN__
  if (device.dialect == Dialect::spirv) {
    passes::raise_for_spirv(module, slots, device, observer);
    shader.spirv = write::spirv(module, device);
    shader.is_pushed = module.bindings[0]->type->space == ir::Space::immediate;
    shader.subgroup_row = uses_subgroups(module) ? module.workgroup_size[0] : 0;
    return shader;
  }
#endif
  shader.wgsl = write::wgsl(module, device.dialect);
  return shader;
}

}  // namespace

Program::Program(std::string_view source, const CompileOptions& options, const Capabilities& device,
                 passes::Observer observer, bool sanitize)
    : options_(options),
      is_sanitized_(sanitize),
      device_(device),
      observer_(std::move(observer)),
      lowered_(wgsl::lower(
          std::make_shared<ir::Source>(source, options.file),
          {options.entry, options.overrides, options.strict,
           /*needs_uniformity=*/is_browser || device.dialect == Dialect::tint, sanitize})) {
  if (observer_) observer_("lower", lowered_.module);
  for (const std::string& used : entry_point().resources) {
    const Resource& resource = *std::ranges::find(reflection().resources, used, &Resource::name);
    (resource.handle ? handles_ : resources_).push_back(resource);
  }
  check_support(lowered_, handles_, device);
  if (sanitize || passes::leaves_notes(lowered_.module)) add_notes();
#ifndef __EMSCRIPTEN__
  // First, so that analysis and every pass take that code for part of the kernel.
  link_doubles(lowered_.module, device_, observer_);
#endif
  facts_ = passes::prepare(lowered_.module, device_, observer_);
}

Program Program::sanitized() const { return {source().text(), options_, device_, observer_, true}; }

void Program::add_notes() {
  const wgsl::Lowered library =
      wgsl::lower(std::make_shared<ir::Source>(embedded::notes, "quire"), {});
  notes_ = passes::add_notes(lowered_.module, library.module, is_sanitized_, observer_);
  if (notes_.sites.empty()) return;
  if (resources_.size() == ir::limit::resources) {
    source().fail({},
                  "with the one that takes its notes, the kernel is over the limit of {} resources",
                  ir::limit::resources);
  }
  resources_.push_back(library.reflection.resources[0]);
  resources_.back().name = "debug notes";
}

bool Program::can_repeat() const {
  if (facts_.has_private_state) return false;
  // A browser zeroes workgroup memory only as a block starts. A thread that leaves before a barrier
  // would take the next one for it.
  return !facts_.cooperates || (device_.takes_spirv() && lowered_.has_uniform_barriers);
}

ir::Module Program::specialized(const passes::Shape& shape) const {
  ir::Module module = lowered_.module.clone();
  passes::specialize(module, facts_, shape, device_, is_sanitized_, observer_);
  return module;
}

std::string Program::text(const passes::Shape& shape) const {
  return write::wgsl(specialized(shape), device_.dialect);
}

Shader Program::shader(const passes::Shape& shape) const {
  Shader shader = write_shader(specialized(shape), slots(shape), device_, observer_);
  for (const Resource& resource : handles_) shader.handles.push_back({*resource.handle});
  for (const u32 sampler : shape.filtering) shader.handles[sampler].filters = true;
  for (const auto& [texture, sampler] : facts_.samplings)
    shader.handles[texture].filters |= shader.handles[sampler].filters;
  return shader;
}

u32 Program::widest_scalar_bytes(u32 resource) const {
  const ir::Type& type = *lowered_.module.bindings[resource]->type->element;
  if (type.has(ir::Scalar::i64) || type.has(ir::Scalar::u64) || type.has(ir::Scalar::f64)) return 8;
  return type.scalars == 1U << static_cast<u32>(ir::Scalar::f16) ? 2 : 4;
}

Shader utility_shader(std::string_view source, const Capabilities& device) {
  std::vector<passes::Slot> slots;
  for (const SlotKind kind : {SlotKind::immediate, SlotKind::read, SlotKind::read_write})
    slots.push_back({passes::Slot::Role::whole, kind});
  wgsl::Lowered lowered = wgsl::lower(std::make_shared<ir::Source>(source, "quire"), {});
  passes::prepare(lowered.module, device, {});
  return write_shader(std::move(lowered.module), slots, device, {});
}

}  // namespace quire::compile
