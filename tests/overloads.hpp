// Every way to call an operator or a builtin function on numbers, for tests that try them all.
#pragma once

#include <set>

#include "ir/overloads.hpp"

namespace quire::test {

/// Every scalar, vector and matrix.
inline std::vector<const ir::Type*> numeric_types(ir::Types& types) {
  using enum ir::Scalar;
  std::vector<const ir::Type*> all;
  for (const ir::Scalar scalar : {boolean, i32, u32, i64, u64, f16, f32, f64}) {
    for (const unsigned rows : {1U, 2U, 3U, 4U}) {
      all.push_back(types.vector(scalar, rows));
      for (unsigned columns = 2; columns <= 4 && rows > 1 && is_float(scalar); ++columns)
        all.push_back(types.matrix(scalar, columns, rows));
    }
  }
  return all;
}

struct Call {
  /// Its operands are `v0`, `v1` and so on.
  std::string expression;
  std::vector<const ir::Type*> operands;
  const ir::Type* result;
};

inline std::string spelling_of_call(ir::Op op, std::size_t count) {
  const std::string_view name = name_of(op);
  if (is_operator(op)) return fmt::format("{} {} v{}", count == 2 ? "v0" : "", name, count - 1);
  if (op == ir::Op::subgroup_broadcast || op == ir::Op::quad_broadcast)
    return fmt::format("{}(v0, 1)", name);
  constexpr std::array lists{"", "v0", "v0, v1", "v0, v1, v2", "v0, v1, v2, v3"};
  return fmt::format("{}({})", name, lists.at(count));
}

/// For `convert`, or for `bitcast`.
inline std::vector<Call> conversions(ir::Types& types, ir::Op op) {
  const auto has_bits = [](const ir::Type* type) {
    return type->is_plain() && type->scalar != ir::Scalar::boolean;
  };
  const std::vector all = numeric_types(types);
  std::vector<Call> calls;
  for (const ir::Type* from : all) {
    for (const ir::Type* to : all) {
      if (op == ir::Op::bitcast) {
        if (has_bits(from) && has_bits(to) && from->bytes == to->bytes)
          calls.push_back({"bitcast<" + to->name + ">(v0)", {from}, to});
      } else if (from->kind == to->kind && types.with_scalar(from, to->scalar) == to) {
        calls.push_back({to->name + "(v0)", {from}, to});
      }
    }
  }
  return calls;
}

inline std::vector<Call> calls_of(ir::Types& types, ir::Op op) {
  if (op == ir::Op::convert || op == ir::Op::bitcast) return conversions(types, op);
  const std::vector all = numeric_types(types);
  std::vector<Call> calls;
  std::set<std::vector<const ir::Type*>> tried;
  const auto attempt = [&](const std::vector<const ir::Type*>& given) {
    if (!tried.insert(given).second) return;
    const std::optional overload = resolve_overload(types, op, given);
    if (overload && overload->parameters == given && overload->result != nullptr)
      calls.push_back({spelling_of_call(op, given.size()), given, overload->result});
  };
  attempt({});
  for (const ir::Type* first : all) {
    attempt({first});
    for (const ir::Type* last : all) {
      attempt({first, last});
      attempt({first, first, last});
      attempt({first, last, last});
      attempt({first, first, last, last});
    }
  }
  return calls;
}

/// Those that only compute.
inline std::vector<ir::Op> computing_operations() {
  std::vector ops{ir::Op::convert};
  for (std::size_t number = 0; number < ir::op_count; ++number) {
    if (const auto op = static_cast<ir::Op>(number); is_evaluable(op)) ops.push_back(op);
  }
  return ops;
}

}  // namespace quire::test
