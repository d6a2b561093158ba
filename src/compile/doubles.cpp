#include "compile/doubles.hpp"

#include <algorithm>

#include "analysis/size.hpp"
#include "embedded/doubles.hpp"
#include "ir/edit.hpp"
#include "ir/link.hpp"
#include "wgsl/lower.hpp"

namespace quire::compile {

namespace {

bool is_linked(const ir::Instruction& builtin) {
  using enum ir::Op;
  constexpr std::array offered{exp, exp2, log, log2, pow, sin, cos, tan};
  return std::ranges::count(offered, builtin.op) > 0 && builtin.type->scalar == ir::Scalar::f64;
}

const ir::Instruction* first_linked(const ir::Module& module) {
  const ir::Instruction* first = nullptr;
  for (const ir::Function* function : ir::functions_of(module)) {
    ir::each_instruction(function->body, [&](const ir::Instruction& instruction) {
      if (first == nullptr && is_linked(instruction)) first = &instruction;
    });
  }
  return first;
}

ir::Value call_on_components(ir::Builder& b, ir::Function& scalar, const ir::Instruction& builtin) {
  if (builtin.type->count == 1) return b.call(scalar, builtin.operands);
  ir::Values results;
  for (u32 i = 0; i < builtin.type->count; ++i) {
    ir::Values arguments;
    for (ir::Value operand : builtin.operands) arguments.push_back(b.part(operand, i));
    results.push_back(b.call(scalar, std::move(arguments)));
  }
  return b.construct(builtin.type, std::move(results));
}

/// The checker took each builtin for one operation, and a driver writes out hundreds.
void limit_linked_code(const ir::Module& module, std::size_t first_linked_id) {
  std::vector<u64> sizes(module.function_count());
  for (const ir::Function* function : ir::functions_of(module)) {
    u64 size = function->id >= first_linked_id ? analysis::size_of(function->body) : 0;
    ir::each_instruction(function->body, [&](const ir::Instruction& instruction) {
      if (instruction.is(ir::Op::call)) size += sizes[instruction.callee().id];
    });
    sizes[function->id] = std::min(size, ir::limit::operations + 1);
  }
  if (sizes[module.entry->id] <= ir::limit::operations) return;
  module.source().fail(module.entry->span,
                       "with every call written out, this entry point's functions of f64 are over "
                       "the limit of {} operations",
                       ir::limit::operations);
}

}  // namespace

void link_doubles(ir::Module& module, const Capabilities& device,
                  const passes::Observer& observer) {
  const ir::Instruction* first = first_linked(module);
  if (first == nullptr) return;
  if (!device.features.i64) {
    module.source().fail(first->span, "'{}' of f64 needs the feature 'i64', which the device lacks",
                         name_of(first->op));
  }

  const wgsl::Lowered library =
      wgsl::lower(std::make_shared<ir::Source>(embedded::doubles, "quire"),
                  {.overrides = {{"may_reassociate", device.takes_spirv() ? 0 : 1}}});
  const std::vector offered = ir::functions_of(library.module);
  const std::size_t first_linked_id = module.function_count();
  ir::Linker linker(module, "f64_");
  ir::rewrite(module, [&](ir::Builder& b, ir::Instruction& call) -> ir::Value {
    if (!is_linked(call)) return &call;
    const ir::Function* scalar = *std::ranges::find(offered, name_of(call.op), &ir::Function::name);
    return call_on_components(b, linker.link(*scalar), call);
  });
  limit_linked_code(module, first_linked_id);
  if (observer) observer("link_doubles", module);
}

}  // namespace quire::compile
