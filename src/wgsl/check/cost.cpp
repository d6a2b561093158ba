#include "wgsl/check/cost.hpp"

#include <algorithm>

namespace quire::wgsl::check {

namespace {

/// Smaller variables are taken to live in registers, which are reused.
constexpr u64 register_bytes = 1 * kibibyte;

/// Stops just past the limits, so that it cannot overflow.
void add_cost(Global& total, u64 operations, u64 variable_bytes) {
  total.operations = std::min(total.operations + operations, ir::limit::operations + 1);
  total.variable_bytes =
      std::min(total.variable_bytes + variable_bytes, ir::limit::invocation_bytes + 1);
}

}  // namespace

void count_operations(Context& context, u64 count) {
  add_cost(context.global(), count, 0);
  context.operations += count;
  if (context.operations <= ir::limit::operations) return;
  context.fail(context.current->span,
               "counting each use of an array or a struct in full, the source is over the limit "
               "of {} operations",
               ir::limit::operations);
}

void count_variable(Context& context, const Type& type) {
  count_operations(context, 1 + copy_operations(&type));
  add_cost(context.global(), 0, type.bytes > register_bytes ? type.bytes : 0);
}

void count_call(Context& context, const Global& callee) {
  add_cost(context.global(), callee.operations, callee.variable_bytes);
}

u64 copy_operations(const Type* type) {
  return type == nullptr || type->is_numeric() ? 0 : std::max<u64>(type->scalar_count, 1) - 1;
}

void limit_value(const Context& context, const Type* type, Span span) {
  if (type->bytes <= ir::limit::local_bytes) return;
  const u64 bytes = context.types().concrete(type)->bytes;
  if (bytes <= ir::limit::local_bytes) return;
  context.fail(span, "this takes {} bytes, over the limit of {} for a value", bytes,
               ir::limit::local_bytes);
}

void limit_entry_point(const Context& context, const Declaration& entry,
                       const std::vector<bool>& reached) {
  Global total;
  for (std::size_t id = 0; id < reached.size(); ++id) {
    const Global& global = context.globals[id];
    if (reached[id] && (global.function == nullptr || id == entry.id)) {
      add_cost(total, global.operations, global.variable_bytes);
    }
  }
  if (total.operations > ir::limit::operations) {
    context.fail(entry.span,
                 "with every call written out, this entry point is over the limit of {} operations",
                 ir::limit::operations);
  }
  if (total.variable_bytes > ir::limit::invocation_bytes) {
    context.fail(entry.span,
                 "with every call written out, this entry point's variables are over the limit of "
                 "{} bytes",
                 ir::limit::invocation_bytes);
  }
}

}  // namespace quire::wgsl::check
