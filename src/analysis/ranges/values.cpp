#include "analysis/ranges/values.hpp"

#include "analysis/ranges/word_sets.hpp"

namespace quire::analysis {

using ir::Input;
using ir::Op;
using ir::Type;

namespace {

constexpr u64 most_traced_scalars = 96;
/// In a fixed-size array of a resource, for a load that may be from any of them.
constexpr u64 most_table_entries = 32;

struct Leaf {
  ir::Scalar scalar;
  u64 offset;
};

/// The scalar of a type that is `index` in order.
Leaf leaf_of(const Type* type, u64 index) {
  u64 offset = 0;
  while (!type->is(Type::Kind::scalar)) {
    u32 part = 0;
    if (type->members.empty()) {
      part = static_cast<u32>(index / type->element->scalar_count);
      index %= type->element->scalar_count;
    }
    for (; index >= type->part(part)->scalar_count; ++part) index -= type->part(part)->scalar_count;
    offset += type->offset_of(part);
    type = type->part(part);
  }
  return {type->scalar, offset};
}

}  // namespace

ValueTerms::ValueTerms(const ir::Module& module, std::span<const ResourceFacts> resources,
                       Terms& terms, Paths& paths, Locals& locals)
    : module_(module),
      resources_(resources),
      terms_(terms),
      paths_(paths),
      locals_(locals),
      firsts_(module.instruction_count()),
      variables_(module.instruction_count()) {
  const auto [x, y, z] = module.workgroup_size;
  threads_ = {terms.make({.kind = Term::Kind::thread, .number = x - 1}), terms.unknown(y - 1),
              terms.unknown(z - 1)};
  for (ir::Value parameter : module.entry->parameters)
    define(*parameter, [&](u32 axis) { return input_term(parameter->input(), axis); });
}

bool ValueTerms::has_terms(const Type* type) {
  return type != nullptr && type->is_constructible && type->scalar_count <= most_traced_scalars &&
         (type->has(ir::Scalar::u32) || type->has(ir::Scalar::i32) ||
          type->has(ir::Scalar::boolean));
}

TermId ValueTerms::of(ir::Value value, u32 scalar) {
  if (!has_terms(value->type)) return terms_.unknown();
  if (value->type->is(Type::Kind::scalar)) scalar = 0;
  if (!value->is(Op::constant)) return scalars_[firsts_[value->id] + scalar];
  return terms_.constant(static_cast<u32>(value->constant().scalars[scalar].integer));
}

void ValueTerms::define(const ir::Instruction& value, const auto& term_of_scalar) {
  const auto first = static_cast<u32>(scalars_.size());
  for (u32 i = 0; i < value.type->scalar_count; ++i)
    scalars_.push_back(has_intervals(leaf_of(value.type, i).scalar) ? term_of_scalar(i)
                                                                    : Terms::nothing);
  firsts_[value.id] = first;
}

void ValueTerms::forget(const ir::Instruction& value) {
  if (!has_terms(value.type)) return;
  define(value, [&](u32 i) {
    return terms_.unknown(leaf_of(value.type, i).scalar == ir::Scalar::boolean ? 1 : u32_max);
  });
}

void ValueTerms::pass(ir::Value argument, const ir::Instruction& parameter) {
  variables_[parameter.id] = argument->type->is_pointer() ? variables_[argument->id] : Variable{};
  if (has_terms(parameter.type)) define(parameter, [&](u32 i) { return of(argument, i); });
}

void ValueTerms::declare(const ir::Instruction& variable, const Type* type, ir::Value first) {
  if (!has_terms(type)) return;
  variables_[variable.id] = {locals_.size(), type};
  for (u32 i = 0; i < type->scalar_count; ++i) {
    locals_.add(first != nullptr ? of(first, i) : terms_.constant(0),
                leaf_of(type, i).scalar == ir::Scalar::boolean);
  }
}

std::vector<Locals::Cell> ValueTerms::cells_of(const ir::Instruction& variable) const {
  const auto [first, type] = variables_[variable.id];
  std::vector<Locals::Cell> cells;
  for (u32 i = 0; type != nullptr && i < type->scalar_count; ++i) {
    if (has_intervals(leaf_of(type, i).scalar)) cells.push_back(first + i);
  }
  return cells;
}

void ValueTerms::store_whole(const ir::Instruction& variable, ir::Value value) {
  for (const Locals::Cell cell : cells_of(variable))
    locals_.write(cell, of(value, cell - variables_[variable.id].first));
}

void ValueTerms::take_result(const ir::Instruction& call) {
  if (has_terms(call.type))
    define(call, [&](u32 i) { return locals_[variables_[call.id].first + i]; });
}

void ValueTerms::execute(const ir::Instruction& one) {
  const ir::Values& operands = one.operands;
  if (one.is(Op::var))
    return declare(one, one.type->element, operands.empty() ? nullptr : operands[0]);
  if (one.is(Op::store)) return store(operands[0], operands[1]);
  if (!has_terms(one.type)) return;
  if (one.is(Op::load)) return load(one);
  if (one.is(Op::array_length)) {
    const Term length{.kind = Term::Kind::length, .number = ir::binding_of(operands[0]).value()};
    return define(one, [&](u32) { return terms_.make(length); });
  }
  if (one.is(Op::let)) return define(one, [&](u32 i) { return of(operands[0], i); });
  if (one.is(Op::construct)) return construct(one);
  if (one.is_part() && has_terms(operands[0]->type)) return take_part(one);
  if (one.is(Op::convert) && operands[0]->type->scalar == ir::Scalar::f32 &&
      one.type->scalar != ir::Scalar::boolean) {
    return define(one, [&](u32 lane) {
      return terms_.make(
          {.kind = Term::Kind::truncated, .operands = {bits_of_float(operands[0], lane)}});
    });
  }
  const auto is_traced = [](ir::Value value) {
    return value->type->is_plain() && has_terms(value->type);
  };
  if (!one.type->is_plain() || !std::ranges::all_of(operands, is_traced)) return forget(one);
  define(one, [&](u32 lane) { return compute(one, lane); });
}

TermId ValueTerms::any_of(const std::vector<TermId>& choices) {
  TermId any = choices[0];
  for (const TermId other : std::span(choices).subspan(1))
    any = terms_.select(any, other, terms_.unknown(1));
  return any;
}

/// Half open. An index that is out of range is clamped.
std::pair<u32, u32> ValueTerms::parts_named_by(const ir::Instruction& part) {
  const u32 count = ir::whole_of(part).part_count();
  const std::optional known =
      part.is(Op::member) ? part.index() : terms_.constant_of(of(part.operands[1]));
  return known && *known < count ? std::pair(*known, *known + 1) : std::pair(0U, count);
}

/// The scalars at which a part may start, given those at which its whole may.
std::vector<u32> ValueTerms::places_of(const ir::Instruction& part,
                                       const std::vector<u32>& wholes) {
  const auto [first, end] = parts_named_by(part);
  std::vector<u32> places;
  for (const u32 whole : wholes) {
    for (u32 i = first; i < end; ++i)
      places.push_back(whole + static_cast<u32>(ir::whole_of(part).scalars_before(i)));
  }
  return places;
}

/// The cells at which what it points to may start. None if its variable has no terms.
std::vector<u32> ValueTerms::places_in_variable(ir::Value pointer) {
  if (pointer->is_part()) {
    const std::vector wholes = places_in_variable(pointer->operands[0]);
    return wholes.empty() ? wholes : places_of(*pointer, wholes);
  }
  const Variable& variable = variables_[pointer->id];
  return variable.type != nullptr ? std::vector{variable.first} : std::vector<u32>();
}

void ValueTerms::load(const ir::Instruction& load) {
  if (const std::optional source = source_of(load))
    return define(load, [&](u32 i) { return word_of(*source, load.type, i); });
  const std::vector places = places_in_variable(load.operands[0]);
  if (places.empty()) return forget(load);
  define(load, [&](u32 i) {
    std::vector<TermId> choices = places;
    for (TermId& choice : choices) choice = locals_[choice + i];
    return any_of(choices);
  });
}

std::optional<ValueTerms::Source> ValueTerms::source_of(const ir::Instruction& load) {
  const std::optional resource = ir::binding_of(load.operands[0]);
  if (!resource || resources_[*resource].written) return {};
  Source source{*resource, {0}, 0, terms_.constant(0)};
  for (ir::Value part = load.operands[0]; part->is_part(); part = part->operands[0]) {
    const Type& whole = ir::whole_of(*part);
    if (part->is(Op::element) && whole.runtime_sized) {
      source.stride = whole.stride;
      source.index = of(part->operands[1]);
      continue;
    }
    const auto [first, end] = parts_named_by(*part);
    if (source.offsets.size() * (end - first) > most_table_entries) return {};
    for (const u64 start : std::exchange(source.offsets, {})) {
      for (u32 i = first; i < end; ++i) source.offsets.push_back(start + whole.offset_of(i));
    }
  }
  const bool is_table = source.offsets.size() > 1;
  if (is_table && !terms_.can_spare_columns(source.offsets.size() * load.type->scalar_count))
    return {};
  return source;
}

TermId ValueTerms::word_of(const Source& source, const Type* type, u32 scalar) {
  std::vector<TermId> choices;
  for (const u64 start : source.offsets) {
    const Column column{source.resource, start + leaf_of(type, scalar).offset, source.stride};
    choices.push_back(terms_.load(column, source.index));
  }
  return any_of(choices);
}

/// Floats have no terms, but a size is often kept in one.
TermId ValueTerms::bits_of_float(ir::Value value, u32 scalar) {
  for (;; value = value->operands[0]) {
    if (value->is(Op::swizzle)) {
      scalar = value->lanes()[scalar];
    } else if (value->is_part()) {
      const auto [first, end] = parts_named_by(*value);
      if (end - first > 1) return terms_.unknown();
      scalar += static_cast<u32>(ir::whole_of(*value).scalars_before(first));
    } else if (!value->is(Op::let)) {
      break;
    }
  }
  const std::optional source = value->is(Op::load) ? source_of(*value) : std::nullopt;
  return source ? word_of(*source, value->type, scalar) : terms_.unknown();
}

void ValueTerms::store(ir::Value pointer, ir::Value value) {
  if (!has_terms(value->type)) return;
  const std::vector places = places_in_variable(pointer);
  for (const u32 place : places) {
    for (u32 i = 0; i < value->type->scalar_count; ++i) {
      if (!has_intervals(leaf_of(value->type, i).scalar)) continue;
      const TermId stored = of(value, i);
      locals_.write(place + i, places.size() == 1 ? stored : any_of({locals_[place + i], stored}));
    }
  }
}

void ValueTerms::take_part(const ir::Instruction& part) {
  const std::vector places = places_of(part, {0});
  define(part, [&](u32 i) {
    std::vector<TermId> choices = places;
    for (TermId& choice : choices) choice = of(part.operands[0], choice + i);
    return any_of(choices);
  });
}

void ValueTerms::construct(const ir::Instruction& whole) {
  define(whole, [&](u32 i) {
    for (ir::Value part : whole.operands) {
      if (i < part->type->scalar_count) return of(part, i);
      i -= static_cast<u32>(part->type->scalar_count);
    }
    return of(whole.operands[0]);
  });
}

/// For an instruction whose operands and result are all scalars or vectors that have terms.
TermId ValueTerms::compute(const ir::Instruction& result, u32 lane) {
  const ir::Values& operands = result.operands;
  const bool is_bool = result.type->scalar == ir::Scalar::boolean;
  if (operands.empty()) return terms_.unknown(is_bool ? 1 : u32_max);
  if (result.is(Op::swizzle)) return of(operands[0], result.lanes()[lane]);
  const auto operand = [&](std::size_t i) {
    return i < operands.size() ? of(operands[i], lane) : terms_.constant(0);
  };
  const auto across = [&](Op op, const auto& term_of_lane) {
    TermId all = term_of_lane(0);
    for (u32 i = 1; i < operands[0]->type->count; ++i) all = terms_.apply(op, all, term_of_lane(i));
    return all;
  };
  const bool has_sign = is_signed(operands[0]->type->scalar);
  const std::array given{operand(0), operand(1), operand(2)};
  switch (result.op) {
    case Op::bitcast: return given[0];
    case Op::convert: return is_bool ? terms_.apply(Op::not_equal, given[0], given[1]) : given[0];
    case Op::select: return paths_.choose(given[0], given[1], given[2]);
    case Op::clamp: return terms_.make({Term::Kind::operation, Op::clamp, has_sign, 0, given});
    case Op::all:
    case Op::any:
      return across(result.is(Op::all) ? Op::bit_and : Op::bit_or,
                    [&](u32 i) { return of(operands[0], i); });
    case Op::dot:
      return across(Op::add, [&](u32 i) {
        const TermId left = of(operands[0], i);
        return terms_.apply(Op::multiply, left, of(operands[1], i));
      });
    default: break;
  }
  if (!has_word_sets(result.op)) return terms_.unknown(is_bool ? 1 : u32_max);
  return terms_.apply(result.op, given[0], given[1], has_sign);
}

TermId ValueTerms::input_term(Input input, u32 axis) {
  const auto times = [&](TermId count, u32 along) {
    return terms_.apply(Op::multiply, count, terms_.constant(module_.workgroup_size[along]));
  };
  const auto flattened = [&](Input id, const auto& extent) {
    TermId index = input_term(id, 2);
    for (const u32 along : {1U, 0U}) {
      const TermId before = terms_.apply(Op::multiply, index, extent(along));
      index = terms_.apply(Op::add, before, input_term(id, along));
    }
    return index;
  };
  const auto groups = [&](u32 along) { return input_term(Input::num_workgroups, along); };
  const auto [x, y, z] = module_.workgroup_size;
  switch (input) {
    case Input::local_invocation_id: return threads_[axis];
    case Input::workgroup_id: return terms_.make({.kind = Term::Kind::group, .number = axis});
    case Input::num_workgroups: return terms_.make({.kind = Term::Kind::groups, .number = axis});
    case Input::global_invocation_id:
      return terms_.apply(Op::add, times(input_term(Input::workgroup_id, axis), axis),
                          threads_[axis]);
    case Input::local_invocation_index:
      return flattened(Input::local_invocation_id,
                       [&](u32 along) { return terms_.constant(module_.workgroup_size[along]); });
    case Input::workgroup_index: return flattened(Input::workgroup_id, groups);
    case Input::global_invocation_index:
      return flattened(Input::global_invocation_id,
                       [&](u32 along) { return times(groups(along), along); });
    case Input::subgroup_id:
    case Input::num_subgroups: return terms_.unknown(x * y * z);
    default: return terms_.unknown(widest_subgroup);
  }
}

}  // namespace quire::analysis
