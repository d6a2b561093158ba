#include "wgsl/rules/uniformity_message.hpp"

#include <algorithm>

namespace quire::wgsl::uniformity {

namespace {

/// Of a longer chain of calls, only this many at each end are shown.
constexpr std::size_t calls_shown = 4;

std::string fault_text(const Demand& demand) {
  const std::string_view name = ir::name_of(demand.builtin->op);
  if (demand.given.kind == Given::Kind::control) {
    return fmt::format("'{}' must be called in uniform control flow", name);
  }
  const char* argument = demand.builtin->is(ir::Op::workgroup_uniform_load) ? "pointer"
                         : demand.builtin->is(ir::Op::subgroup_shuffle_xor) ? "mask"
                                                                            : "delta";
  return fmt::format("the {} that is given to '{}' must be uniform", argument, name);
}

std::string call_text(const Demand& demand) {
  const ir::Function& callee = demand.call->callee();
  if (demand.given.kind == Given::Kind::control) {
    return fmt::format("so '{}' must be called in uniform control flow", callee.name);
  }
  return fmt::format("so {}'{}' {}must be uniform in this call of '{}'",
                     demand.given.kind == Given::Kind::contents ? "what " : "",
                     callee.parameters[demand.given.parameter]->name,
                     demand.given.kind == Given::Kind::contents ? "points to " : "", callee.name);
}

std::string load_text(ir::Value pointer) {
  const ir::Instruction& root = *ir::root_of(pointer);
  const ir::Space space = root.type->space;
  return fmt::format("'{}' {} {} memory, so what is read from it may differ between invocations",
                     root.name, root.is(ir::Op::parameter) ? "points to" : "is in",
                     space == ir::Space::storage ? "read_write storage" : ir::name_of(space));
}

std::string source_text(const ir::Instruction& source) {
  if (source.is(ir::Op::load)) return load_text(source.operands[0]);
  if (source.is(ir::Op::texture_load)) {
    return fmt::format(
        "'{}' is a read_write texture, so what is read from it may differ between invocations",
        source.operands[0]->name);
  }
  if (!source.is(ir::Op::parameter)) {
    return fmt::format("the result of '{}' may differ between invocations", ir::name_of(source.op));
  }
  if (source.input() == ir::Input::other_stage) {
    return fmt::format("'{}' is an input that may differ between invocations", source.name);
  }
  return fmt::format("'{}' is the builtin {}, which differs between invocations", source.name,
                     ir::name_of(source.input()));
}

}  // namespace

Finding explain(const Failure& failure) {
  std::vector<const Demand*> chain;
  for (const Demand* demand = &failure.demand; demand != nullptr; demand = demand->inner) {
    chain.push_back(demand);
  }
  std::ranges::reverse(chain);

  Finding finding{{chain[0]->call->span, fault_text(*chain[0])}};
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (i > calls_shown && i + calls_shown < chain.size()) continue;
    const Demand& demand = *chain[i];
    if (i > 0) finding.notes.push_back({demand.call->span, call_text(demand)});
    if (demand.branch != nullptr) {
      finding.notes.push_back({demand.branch->span, "control flow depends on this"});
    }
  }

  const auto [source, call] = failure.variation;
  if (call != nullptr) {
    finding.notes.push_back(
        {call->span, fmt::format("what comes back from '{}' may differ between invocations",
                                 call->callee().name)});
  }
  finding.notes.push_back({source->span, source_text(*source)});
  return finding;
}

}  // namespace quire::wgsl::uniformity
