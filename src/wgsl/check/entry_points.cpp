#include "wgsl/check/entry_points.hpp"

#include <algorithm>
#include <bitset>

#include "wgsl/check/interface.hpp"

namespace quire::wgsl::check {

std::vector<u32> compute_entry_points(const Context& context, std::string_view name) {
  std::vector<u32> ids;
  for (const Declaration& declaration : context.declarations()) {
    if (declaration.is(Declaration::Kind::function) && (name.empty() || declaration.name == name) &&
        find(declaration.attributes, Attribute::Kind::compute) != nullptr) {
      ids.push_back(declaration.id);
    }
  }
  return ids;
}

const Declaration& choose_entry_point(const Context& context) {
  const std::string& wanted = context.options.entry;
  const std::vector<u32> matches = compute_entry_points(context, wanted);
  if (matches.size() == 1) return context.declarations()[matches[0]];

  std::vector<std::string> names;
  for (const u32 id : compute_entry_points(context))
    names.emplace_back(context.declarations()[id].name);
  if (names.empty()) context.fail({}, "there is no @compute entry point");
  if (wanted.empty()) context.fail({}, "choose one of the entry points {}", quoted_list(names));
  context.fail({}, "there is no compute entry point '{}'; there is {}", wanted, quoted_list(names));
}

void check_stage_restrictions(Context& context, const Declaration& declaration) {
  const auto restriction = [&](u32 id, ShaderStage stage) -> const auto& {
    return context.globals[id].barred_from[static_cast<std::size_t>(stage)];
  };
  for (const u32 used : context.names.dependencies.uses[declaration.id]) {
    for (const ShaderStage stage : shader_stages) {
      if (const auto& barred = restriction(used, stage))
        context.bar_from(stage, barred->span, barred->what);
    }
  }
  const std::optional stage = context.global().stage;
  if (!stage) return;
  if (const auto& barred = restriction(declaration.id, *stage)) {
    context.diagnostics.fail_if_used(barred->span, "the {} entry point '{}' cannot use '{}'",
                                     name_of(*stage), declaration.name, barred->what);
  }
}

std::vector<u32> sorted_resources(const Context& context) {
  std::vector<std::array<u32, 3>> places;
  for (u32 id = 0; id < context.globals.size(); ++id) {
    const Global& global = context.globals[id];
    if (global.space && is_resource(*global.space))
      places.push_back({global.group, global.binding, id});
  }
  std::ranges::sort(places);
  std::vector<u32> ids(places.size());
  std::ranges::transform(places, ids.begin(), [](const auto& place) { return place.back(); });
  return ids;
}

void check_resources_differ(Context& context, std::span<const u32> resources,
                            const std::vector<bool>& in_use) {
  const auto place_of = [&](u32 id) {
    return std::pair(context.globals[id].group, context.globals[id].binding);
  };
  if (std::ranges::adjacent_find(resources, {}, place_of) == resources.end()) return;

  // Nothing limits the entry points of other stages, so all are served by one pass.
  std::vector<std::bitset<ir::limit::list>> reached(context.globals.size());
  for (std::size_t i = 0; i < resources.size(); ++i) reached[resources[i]][i] = true;
  for (const u32 id : context.names.dependencies.order) {
    for (const u32 used : context.names.dependencies.uses[id]) reached[id] |= reached[used];
    if (!context.globals[id].stage) continue;
    std::vector<u32> used;
    for (std::size_t i = 0; i < resources.size(); ++i) {
      if (reached[id][i]) used.push_back(resources[i]);
    }
    const auto clash = std::ranges::adjacent_find(used, {}, place_of);
    if (clash == used.end()) continue;
    const std::vector<Declaration>& declarations = context.declarations();
    const bool is_immediate = context.globals[clash[1]].space == Space::immediate;
    context.diagnostics.set_in_use(in_use[id]);
    context.diagnostics.fail_if_used(
        declarations[clash[1]].span, "'{}' uses '{}', which {} '{}'", declarations[id].name,
        declarations[clash[1]].name,
        is_immediate ? "is a second var<immediate> beside" : "has the same group and binding as",
        declarations[clash[0]].name);
  }
}

}  // namespace quire::wgsl::check
