#include "rewrite/program.hpp"

#include <algorithm>

#include "rewrite/passes.hpp"
#include "syntax/parser.hpp"
#include "syntax/reflect.hpp"

namespace quire::rewrite {

namespace {

const Decl& named(const Module& module, const std::string& name) {
  return *std::ranges::find(module.decls, name, &Decl::name);
}

/// Passes rename and move declarations, but leave their spans.
std::size_t place_of(const Module& module, syntax::Span span) {
  const auto found = std::ranges::find_if(
      module.decls, [&](const Decl& decl) { return decl.span.begin == span.begin; });
  if (found == module.decls.end())
    module.source->fail(span, "an entry point cannot take a pointer");
  return static_cast<std::size_t>(found - module.decls.begin());
}

}  // namespace

Program::Program(std::shared_ptr<const syntax::Source> source, const std::string& entry,
                 const std::map<std::string, double>& overrides, const Capabilities& device)
    : dialect_(device.dialect), module_(syntax::parse(std::move(source))) {
  const auto resolve_if = [&](bool changed) {
    if (changed) syntax::resolve(module_);
  };
  syntax::resolve(module_);
  resolve_if(set_overrides(module_, overrides));

  // While names are still the author's.
  reflection_ = syntax::reflect(module_);
  choose_entry(entry);
  check_entry(device);
  const syntax::Span function = named(module_, entry_point_.name).span;
  check_cost(module_, place_of(module_, function));
  std::vector<syntax::Span> resources;
  resources.reserve(resources_.size());
  for (const Resource& resource : resources_)
    resources.push_back(named(module_, resource.name).span);

  // First, because the others move expressions between scopes.
  resolve_if(unshadow(module_));
  // Before sequencing, which must see the array behind `*p += 1`.
  const bool had_pointers = remove_pointers(module_);
  resolve_if(sequence_effects(module_) || had_pointers);
  const bool realigned = spell_out_alignment(module_);
  resolve_if(zero_loop_variables(module_) || realigned);
  if (dialect_ == Dialect::naga) {
    resolve_if(widen_workgroup_bools(module_));
    resolve_if(adapt_constants_to_naga(module_));
    resolve_if(adapt_to_naga(module_));
  }
  portable_ = syntax::print(module_);

  // Analysis looks at all that is left.
  keep_only_entry(function, resources);
  facts_.resources.resize(resources_.size());
  analyze_effects(module_, *entry_, facts_);
  facts_.branch_depth = branch_depth(module_, *entry_);
  analyze_indices(module_, *entry_, facts_);
}

void Program::choose_entry(const std::string& name) {
  const std::vector<EntryPoint>& all = reflection_.entry_points;
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const EntryPoint& entry : all) names.push_back(entry.name);
  if (all.empty()) source().fail({}, "there is no @compute entry point");
  if (name.empty() && all.size() > 1) {
    source().fail({}, "choose one of the entry points {}", quoted_list(names));
  }
  const auto found = name.empty() ? all.begin() : std::ranges::find(all, name, &EntryPoint::name);
  if (found == all.end()) {
    source().fail({}, "there is no compute entry point '{}'; there is {}", name,
                  quoted_list(names));
  }
  entry_point_ = *found;
  if (entry_point_.resources.size() > max_resources) {
    source().fail(named(module_, found->name).span, "'{}' uses {} resources, over the limit of {}",
                  found->name, found->resources.size(), max_resources);
  }
  for (const std::string& used : entry_point_.resources) {
    resources_.push_back(*std::ranges::find(reflection_.resources, used, &Resource::name));
  }
}

void Program::check_entry(const Capabilities& device) const {
  const Decl& function = named(module_, entry_point_.name);
  for (std::size_t i = 0; i < resources_.size(); ++i) {
    const Resource& resource = resources_[i];
    const auto refuse = [&](std::string_view why) {
      source().fail(named(module_, resource.name).span, "'{}' uses '{}', {}", function.name,
                    resource.name, why);
    };
    if (resource.kind == Resource::Kind::opaque) {
      refuse(fmt::format("a {}; quire binds only buffers", resource.type->name));
    }
    if (i > 0 && resource.group == resources_[i - 1].group &&
        resource.binding == resources_[i - 1].binding) {
      refuse(fmt::format("which has the same group and binding as '{}'", resources_[i - 1].name));
    }
  }
  const std::vector<bool> used = syntax::reachable(module_, {function.symbol->global.value_or(0)});
  for (std::size_t i = 0; i < used.size(); ++i) {
    const Decl& decl = module_.decls[i];
    if (used[i] && decl.kind == Decl::Kind::override && !decl.value) {
      source().fail(decl.span, "the override '{}' has no default, and was given no value",
                    decl.name);
    }
  }

  const auto [x, y, z] = entry_point_.workgroup_size;
  const syntax::Span size = function.attribute("workgroup_size")->span;
  if (x == 0 || y == 0 || z == 0)
    source().fail(size, "a workgroup's size must be at least 1 on each axis");
  if (x > device.workgroup_size[0] || y > device.workgroup_size[1] ||
      z > device.workgroup_size[2] || u64{x} * y * z > device.workgroup_invocations) {
    source().fail(
        size,
        "a workgroup of {} x {} x {} is over the device's limit of {} x {} x {}, and {} in all", x,
        y, z, device.workgroup_size[0], device.workgroup_size[1], device.workgroup_size[2],
        device.workgroup_invocations);
  }
  if (entry_point_.workgroup_bytes > device.workgroup_bytes) {
    source().fail(function.span,
                  "'{}' uses {} bytes of workgroup memory, over the device's limit of {}",
                  function.name, entry_point_.workgroup_bytes, device.workgroup_bytes);
  }
}

void Program::keep_only_entry(syntax::Span function, const std::vector<syntax::Span>& resources) {
  const auto locate = [&] {
    entry_ = std::make_shared<Entry>(
        Entry{place_of(module_, function), {}, entry_point_.workgroup_size});
    for (const syntax::Span span : resources) entry_->resources.push_back(place_of(module_, span));
  };
  locate();
  // A resource that only a pointer mentioned is no longer reached from the function.
  std::vector<std::size_t> roots = entry_->resources;
  roots.push_back(entry_->function);
  const std::vector<bool> used = syntax::reachable(module_, roots);
  if (std::erase_if(module_.decls, [&](const Decl& decl) { return !used[*decl.symbol->global]; }) >
      0) {
    syntax::resolve(module_);
    locate();
  }
}

std::vector<Slot> Program::slots(const Shape& shape) const {
  std::vector<Slot> slots{{Slot::Role::parameters, SlotKind::immediate}};
  for (u32 r = 0; r < resources_.size(); ++r) {
    const Resource& resource = resources_[r];
    const ResourceShape& bound = shape.resources[r];
    const SlotKind kind = bound.immediate                               ? SlotKind::immediate
                          : resource.kind == Resource::Kind::read_write ? SlotKind::read_write
                          : resource.kind == Resource::Kind::read       ? SlotKind::read
                                                                        : SlotKind::uniform;
    if (!resource.array || resource.header_bytes > 0) slots.push_back({Slot::Role::whole, kind, r});
    if (!resource.array || bound.shares || (resource.header_bytes > 0 && !bound.split_header))
      continue;
    for (u32 page = 0; page < bound.pages; ++page)
      slots.push_back({Slot::Role::page, kind, r, page});
  }
  if (shape.layout == Layout::indirect)
    slots.push_back({Slot::Role::indirect_count, SlotKind::uniform});
  if (shape.checked) slots.push_back({Slot::Role::fault, SlotKind::read_write});
  return slots;
}

syntax::Printed Program::shader(const Shape& shape) const {
  Module module = module_;
  const auto [x, y, z] = entry_->size;
  // After analysis, which reads the operators that these two hide in calls.
  confine_subscripts(module, *entry_);
  if (dialect_ == Dialect::naga) divide_for_remainders(module);
  // Dawn zeroes workgroup memory itself. wgpu-native does not.
  wrap_entry(module, *entry_, facts_, shape,
             dialect_ == Dialect::naga ? zero_workgroup_memory(module, x * y * z) : "");
  page_arrays(module, *entry_, shape, slots(shape));
  if (dialect_ == Dialect::naga) {
    freeze_overrides(module);
    return_after_switches(module);
    unroll_loops(module);
  }
  return syntax::print(module);
}

}  // namespace quire::rewrite
