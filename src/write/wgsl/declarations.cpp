#include "write/wgsl/declarations.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace quire::write {

using ir::Scalar;
using ir::Type;

namespace {

std::string_view suffix_of(Scalar scalar) {
  constexpr std::array suffixes{"", "", "", "i", "u", "li", "lu", "h", "f", "lf"};
  return suffixes[static_cast<std::size_t>(scalar)];
}

std::string real_digits(Scalar scalar, double value) {
  // Compilers read a double and then round it, so at the ends of an f32's range its shortest digits
  // can be out of range or give its neighbour.
  const bool is_short = scalar == Scalar::f32 && std::abs(value) > 1e-20 && std::abs(value) < 1e30;
  const std::string digits =
      is_short ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

/// What it would be without any @align.
u64 plain_alignment(const Type& type) {
  if (type.is(Type::Kind::array)) return plain_alignment(*type.element);
  u64 most = type.members.empty() ? type.alignment : 1;
  for (const Type::Member& member : type.members)
    most = std::max(most, plain_alignment(*member.type));
  return most;
}

bool is_splat(const ir::Constant& vector) {
  const auto bits = [](const ir::Number& n) {
    return std::pair(n.integer, std::bit_cast<u64>(n.real));
  };
  return std::ranges::all_of(
      vector.scalars, [&](const ir::Number& n) { return bits(n) == bits(vector.scalars[0]); });
}

}  // namespace

std::string scalar_literal(Scalar scalar, ir::Number number) {
  if (scalar == Scalar::boolean) return number.integer != 0 ? "true" : "false";
  const std::string_view suffix = suffix_of(scalar);
  if (is_float(scalar)) return real_digits(scalar, number.real).append(suffix);
  if (is_unsigned(scalar)) return fmt::format("{}{}", static_cast<u64>(number.integer), suffix);
  // A minus sign is an operator, and the lowest integer has no opposite.
  if (scalar == Scalar::i32 && number.integer == INT32_MIN) return "i32(-2147483648)";
  if (number.integer == INT64_MIN) return "(-9223372036854775807li - 1li)";
  return fmt::format("{}{}", number.integer, suffix);
}

const std::string& Declarations::type(const Type* type) { return spelling(type).name; }

const std::string& Declarations::member(const Type* structure, u32 index) {
  return spelling(structure).members[index];
}

const Declarations::Spelling& Declarations::spelling(const Type* type) {
  if (const auto found = types_.find(type); found != types_.end()) return found->second;
  uses_halves_ |= type->has(Scalar::f16);
  Spelling made{type->name};
  if (type->is(Type::Kind::structure)) {
    made = declare_struct(*type);
  } else if (type->is(Type::Kind::array)) {
    const std::string count = type->runtime_sized ? "" : fmt::format(", {}", type->count);
    made.name = fmt::format("array<{}{}>", this->type(type->element), count);
  } else if (type->is_pointer()) {
    made.name = fmt::format("ptr<{}, {}>", name_of(type->space), this->type(type->element));
  } else if (type->is_numeric() && type->count > 1 && suffix_of(type->scalar).size() == 1) {
    made.name = type->name.substr(0, type->name.find('<')).append(suffix_of(type->scalar));
  }
  return types_[type] = std::move(made);
}

// Padding is spelled with @size alone, since naga forgets an @align in a struct within another.
Declarations::Spelling Declarations::declare_struct(const Type& type) {
  Spelling made{names.global(type.name)};
  Names members;
  std::string body;
  for (u32 i = 0; i < type.part_count(); ++i) {
    const Type::Member& member = type.members[i];
    const u64 next_alignment =
        plain_alignment(i + 1 < type.part_count() ? *type.part(i + 1) : type);
    const bool is_padded = round_up(member.offset + member.type->bytes, next_alignment) <
                               member.offset + type.room_of(i) &&
                           !member.type->runtime_sized;
    made.members.push_back(members.local(member.name));
    body +=
        fmt::format("  {}{}: {},\n", is_padded ? fmt::format("@size({}) ", type.room_of(i)) : "",
                    made.members.back(), this->type(member.type));
  }
  structs_ += fmt::format("struct {} {{\n{}}}\n\n", made.name, body);
  return made;
}

// A vector is always spelled flat: naga aborts on a constant one that holds a vector or `T()`.
std::string Declarations::literal(const ir::Constant& value) {
  const std::string& name = type(value.type);
  if (value.type->is(Type::Kind::scalar))
    return scalar_literal(value.type->scalar, value.scalars[0]);
  const u32 count = value.type->is_plain() && is_splat(value) ? 1 : value.type->part_count();
  std::string text = name + "(";
  for (u32 i = 0; i < count; ++i) text.append(i > 0 ? ", " : "").append(literal(value.part(i)));
  return text + ")";
}

std::string Declarations::constant(const ir::Instruction& value) {
  const ir::Constant& constant = value.constant();
  if (value.type->is_plain()) return literal(constant);
  std::string& name = declared_[&constant];
  if (!name.empty()) return name;
  if (constant.is_zero()) return name = type(value.type) + "()";
  name = names.global(value.name.empty() ? "table" : value.name);
  constants_ += fmt::format("const {} = {};\n", name, literal(constant));
  return name;
}

const std::string& Declarations::global(const ir::Instruction& variable) {
  std::string& name = declared_[&variable];
  if (!name.empty()) return name;
  name = names.global(variable.name);
  if (variable.type->is_handle()) {
    variables_ += fmt::format("@group(0) @binding({}) var {}: {};\n",
                              first_handle + variable.index(), name, variable.type->name);
    return name;
  }
  const Type& pointer = *variable.type;
  const std::string place =
      is_resource(pointer.space) ? fmt::format("@group(0) @binding({}) ", variable.index()) : "";
  const std::string access =
      pointer.space == ir::Space::storage ? fmt::format(", {}", name_of(pointer.access)) : "";
  const std::string value =
      variable.operands.empty() ? "" : " = " + constant(*variable.operands[0]);
  variables_ += fmt::format("{}var<{}{}> {}: {}{};\n", place, name_of(pointer.space), access, name,
                            type(pointer.element), value);
  return name;
}

std::string Declarations::text(Dialect dialect) const {
  std::string directives = uses_halves_ ? "enable f16;\n" : "";
  // naga has subgroups without being asked, and refuses to be. The checker has had its say on where
  // they are called.
  if (uses_subgroups && dialect == Dialect::tint)
    directives += "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
  return (directives.empty() ? "" : directives + "\n") + structs_ + constants_ + variables_;
}

}  // namespace quire::write
