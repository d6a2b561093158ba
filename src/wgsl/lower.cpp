#include "wgsl/lower.hpp"

#include <algorithm>

#include "wgsl/check/attributes.hpp"
#include "wgsl/check/cost.hpp"
#include "wgsl/check/directives.hpp"
#include "wgsl/check/entry_points.hpp"
#include "wgsl/check/functions.hpp"
#include "wgsl/check/reflection.hpp"
#include "wgsl/check/types.hpp"
#include "wgsl/check/variables.hpp"
#include "wgsl/rules/aliasing.hpp"

namespace quire::wgsl {

namespace {

using check::Context;

void check_global(Context& context, const syntax::Declaration& declaration) {
  using enum syntax::Declaration::Kind;
  context.current = &declaration;
  if (!declaration.is(function) && !declaration.is(var) && !declaration.is(override)) {
    check_placement(context, declaration.attributes, {}, "this kind of declaration");
  }
  const ir::Type*& type = context.symbols[declaration.id].meaning.type;
  switch (declaration.kind) {
    case function: check_function(context, declaration); break;
    case var: check_global_var(context, declaration); break;
    case override: check_override(context, declaration); break;
    case const_: check_const(context, declaration); break;
    case alias: type = check_any_type(context, *declaration.type); break;
    case struct_: type = check_struct(context, declaration); break;
    default: check_const_assert(context, declaration);
  }
  check_stage_restrictions(context, declaration);
}

void limit_count(const Context& context, std::size_t count, u64 most, std::string_view what) {
  if (count > most)
    context.fail({}, "the source has {} {}, over the limit of {}", count, what, most);
}

/// Those of `resources` that are `reached`.
std::vector<u32> resources_among(std::vector<u32> resources, const std::vector<bool>& reached) {
  std::erase_if(resources, [&](u32 id) { return !reached[id]; });
  return resources;
}

/// Checks every declaration. `in_use` tells those that are to run.
Reflection check_declarations(Context& context, const std::vector<bool>& in_use) {
  const check::Dependencies& dependencies = context.names.dependencies;
  check_directives(context);
  for (const u32 id : dependencies.order) {
    context.diagnostics.set_in_use(in_use[id]);
    check_global(context, context.declarations()[id]);
  }

  const std::vector<u32> resources = sorted_resources(context);
  const std::vector<u32> entry_points = compute_entry_points(context);
  limit_count(context, resources.size(), ir::limit::list, "resources");
  limit_count(context, entry_points.size(), ir::limit::short_list, "compute entry points");
  Reflection reflection = reflect_globals(context, resources);
  limit_count(context, reflection.overrides.size(), ir::limit::list, "overrides");
  check_override_keys(context);
  check_resources_differ(context, resources, in_use);

  for (const u32 id : entry_points) {
    const std::vector<bool> reached = dependencies.reached_from({&id, 1});
    reflection.entry_points.push_back(reflect_entry_point(
        context, context.declarations()[id], reached, resources_among(resources, reached)));
  }
  return reflection;
}

/// The analyses that follow calls from one function to another.
/// Gives whether every barrier that may run is provably uniform.
bool check_across_functions(Context& context, const std::vector<bool>& in_use) {
  Diagnostics& diagnostics = context.diagnostics;
  std::vector<ir::Function*> functions;
  std::vector<bool> runs(context.module.function_count());
  for (const u32 id : context.names.dependencies.order) {
    ir::Function* function = context.globals[id].function;
    if (function == nullptr) continue;
    functions.push_back(function);
    runs[function->id] = in_use[id];
  }

  if (const std::optional aliased =
          find_aliased_pointers(context.module, functions, context.unreachable)) {
    diagnostics.tolerate(Cause::aliased_pointers, *aliased);
  }
  const auto severity_at = [&](const ir::Instruction& call) {
    const auto found = context.call_severities.find(&call);
    return found == context.call_severities.end() ? Severity::error : found->second;
  };
  bool has_uniform_barriers = true;
  for (const NonUniform& call : find_non_uniform_calls(context.module, functions, severity_at)) {
    if (call.severity == Severity::warning)
      diagnostics.warn(Cause::filtered_uniformity, call.finding);
    if (call.severity != Severity::error) continue;
    const bool is_barrier = call.effect == ir::Effect::barrier;
    if (is_barrier && runs[call.function->id]) {
      if (context.options.needs_uniformity) diagnostics.fail(call.finding);
      has_uniform_barriers = false;
    }
    diagnostics.tolerate(is_barrier ? Cause::non_uniform_barrier : Cause::non_uniform_call,
                         call.finding);
  }
  return has_uniform_barriers;
}

void report_override_faults(Context& context, const std::vector<bool>& reached) {
  for (const check::DeferredFault& fault : context.deferred) {
    if (!reached[fault.global]) continue;
    if (!fault.cause) context.diagnostics.fail(fault.finding);
    context.diagnostics.tolerate(*fault.cause, fault.finding);
  }
}

void bind_resources(Context& context, const syntax::Declaration& entry,
                    const std::vector<bool>& reached) {
  const std::vector<u32> used = resources_among(sorted_resources(context), reached);
  if (used.size() > ir::limit::resources) {
    context.fail(entry.span, "'{}' uses {} resources, over the limit of {}", entry.name,
                 used.size(), ir::limit::resources);
  }
  for (const u32 id : used) {
    ir::Value global = context.symbols[id].meaning.value;
    ir::Values& bindings =
        global->type->is_handle() ? context.module.handles : context.module.bindings;
    global->detail = static_cast<u32>(bindings.size());
    bindings.push_back(global);
  }
}

}  // namespace

Lowered lower(std::shared_ptr<const ir::Source> source, const Options& options) {
  if (options.strict && source->had_byte_order_mark())
    source->fail({0, 1}, "WGSL has no byte order mark; save the file as UTF-8 without one");
  Context context(std::move(source), options);
  const check::Dependencies& dependencies = context.names.dependencies;
  // Where no entry point fits, a fault in the source says more than that does, and so comes first.
  const std::vector<u32> candidates = compute_entry_points(context, options.entry);
  const std::vector<bool> in_use =
      dependencies.reached_from(candidates.empty() ? dependencies.order : candidates);
  Reflection reflection = check_declarations(context, in_use);
  const bool has_uniform_barriers = check_across_functions(context, in_use);

  const syntax::Declaration& entry = choose_entry_point(context);
  // Less may be reached by now, since an override that was given a value uses nothing.
  const std::vector<bool> reached = dependencies.reached_from(candidates);
  report_override_faults(context, reached);
  limit_entry_point(context, entry, reached);
  bind_resources(context, entry, reached);
  context.module.entry = context.globals[entry.id].function;
  context.module.workgroup_size = context.globals[entry.id].workgroup_size;

  EntryPoint entry_point =
      *std::ranges::find(reflection.entry_points, entry.name, &EntryPoint::name);
  return {std::move(context.module),
          std::move(reflection),
          std::move(entry_point),
          find(entry.attributes, syntax::Attribute::Kind::workgroup_size)->span,
          context.diagnostics.take_warnings(),
          has_uniform_barriers};
}

Reflection reflect(std::shared_ptr<const ir::Source> source) {
  const Options options;
  Context context(std::move(source), options);
  return check_declarations(context, std::vector<bool>(context.globals.size()));
}

}  // namespace quire::wgsl
