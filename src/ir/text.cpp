#include "ir/text.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/ranges.h>

namespace quire::ir {

namespace {

std::string number_as_text(Scalar scalar, const Number& number) {
  switch (scalar) {
    case Scalar::boolean: return number.integer != 0 ? "true" : "false";
    case Scalar::abstract_int: return fmt::format("{}", number.integer);
    case Scalar::i32: return fmt::format("{}i", number.integer);
    case Scalar::u32: return fmt::format("{}u", number.integer);
    case Scalar::i64: return fmt::format("{}li", number.integer);
    case Scalar::u64: return fmt::format("{}lu", static_cast<u64>(number.integer));
    case Scalar::f16: return fmt::format("{}h", static_cast<float>(number.real));
    case Scalar::f32: return fmt::format("{}f", static_cast<float>(number.real));
    case Scalar::f64: return fmt::format("{}lf", number.real);
    default: return fmt::format("{:#}", number.real);
  }
}

std::string constant_as_text(const Constant& constant) {
  const Type& type = *constant.type;
  if (type.is(Type::Kind::scalar)) return number_as_text(type.scalar, constant.scalars[0]);
  if (constant.is_zero()) return type.name + "()";
  std::vector<std::string> parts(type.part_count());
  for (u32 i = 0; i < parts.size(); ++i) parts[i] = constant_as_text(constant.part(i));
  if (type.is(Type::Kind::vector) && std::ranges::count(parts, parts[0]) == std::ssize(parts)) {
    parts.resize(1);
  }
  return fmt::format("{}({})", type.name, fmt::join(parts, ", "));
}

/// Labels things in the order they are first asked for: "x", "x.2", and "1", "2" for the nameless.
class TextLabels {
 public:
  const std::string& of(const auto& thing) {
    std::string& label = labels_[&thing];
    if (label.empty()) {
      const u32 use = ++uses_[thing.name];
      label = thing.name.empty() ? std::to_string(use)
              : use == 1         ? thing.name
                                 : fmt::format("{}.{}", thing.name, use);
    }
    return label;
  }

 private:
  std::unordered_map<const void*, std::string> labels_;
  std::unordered_map<std::string, u32> uses_;
};

class TextPrinter {
 public:
  std::string print(const Module& module) {
    for (Value binding : module.bindings) declare_global(*binding);
    for (Value handle : module.handles) declare_global(*handle);
    for (const Function* function : functions_of(module)) {
      code_ += '\n';
      if (function == module.entry) {
        code_ += fmt::format("entry({}) ", fmt::join(module.workgroup_size, ", "));
      }
      print_function(*function);
    }
    const std::string text = structs_ + globals_ + code_;
    return text.substr(text.find_first_not_of('\n'));
  }

 private:
  void declare_structs_in(const Type* type) {
    while (type->element != nullptr) type = type->element;
    if (!type->is(Type::Kind::structure) || type->is_builtin_result) return;
    if (!declared_.insert(type).second) return;
    std::vector<std::string> members;
    for (const Type::Member& member : type->members) {
      declare_structs_in(member.type);
      members.push_back(fmt::format("{}: {} @{}", member.name, member.type->name, member.offset));
    }
    structs_ += fmt::format("struct {} size({}) {{ {} }}\n", type->name, type->bytes,
                            fmt::join(members, ", "));
  }

  const std::string& type_text(const Type* type) {
    declare_structs_in(type);
    return type->name;
  }

  void declare_global(Instruction& global) {
    if (!declared_.insert(&global).second) return;
    const u32* place = std::get_if<u32>(&global.detail);
    std::string line = place != nullptr ? fmt::format("binding({})", *place) : "global";
    line += fmt::format(" ${}: {}", global_labels_.of(global), type_text(global.type));
    if (!global.operands.empty()) line += " = " + value_text(*global.operands[0]);
    globals_ += line + '\n';
  }

  std::string value_text(Instruction& value) {
    if (value.is(Op::constant)) {
      declare_structs_in(value.type);
      return constant_as_text(value.constant());
    }
    if (!value.is(Op::global)) return '%' + local_labels_.of(value);
    declare_global(value);
    return '$' + global_labels_.of(value);
  }

  std::string definition_text(Instruction& value) {
    const bool is_brief = value.type->is_pointer() && (value.is_part() || value.is(Op::var));
    return fmt::format("{}: {}{}", value_text(value), is_brief ? "&" : "",
                       type_text(is_brief ? value.type->element : value.type));
  }

  std::string operation_text(const Instruction& instruction) {
    std::vector<std::string> operands;
    operands.reserve(instruction.operands.size() + 1);
    for (Value operand : instruction.operands) operands.push_back(value_text(*operand));
    const std::string_view name = name_of(instruction.op);
    if (is_operator(instruction.op)) {
      return operands.size() == 1 ? fmt::format("{}{}", name, operands[0])
                                  : fmt::format("{} {} {}", operands[0], name, operands[1]);
    }
    if (instruction.is(Op::call)) {
      return fmt::format("call {}({})", function_labels_.of(instruction.callee()),
                         fmt::join(operands, ", "));
    }
    if (instruction.is(Op::member)) {
      operands.push_back(whole_of(instruction).members[instruction.index()].name);
    } else if (instruction.is(Op::pointer_at)) {
      operands.push_back(fmt::format("aligned {}", instruction.index()));
    } else if (instruction.is(Op::swizzle)) {
      std::string& letters = operands.emplace_back();
      for (u32 i = 0; i < instruction.type->count; ++i) letters += "xyzw"[instruction.lanes()[i]];
    }
    return fmt::format("{}{}{}", name, operands.empty() ? "" : " ", fmt::join(operands, ", "));
  }

  void print_line(std::size_t depth, std::string_view text) {
    code_.append(2 * depth, ' ').append(text) += '\n';
  }

  // The next two are kept out of `print_block`, whose frame is on the stack once for each level.
  [[gnu::noinline]] void print_instruction(Instruction& instruction, std::size_t depth) {
    std::string line = instruction.type != nullptr ? definition_text(instruction) + " = " : "";
    line += operation_text(instruction);
    print_line(depth, instruction.blocks.empty() ? line : line + " {");
  }

  [[gnu::noinline]] void print_heading(const Instruction& owner, std::size_t block,
                                       std::size_t depth) {
    if (owner.is(Op::switch_)) {
      print_line(depth, block < owner.cases().size()
                            ? fmt::format("case {}:", fmt::join(owner.cases()[block], ", "))
                            : "default:");
    } else if (block > 0 && !owner.blocks[block].empty()) {
      print_line(depth, owner.is(Op::if_) ? "} else {" : "} continuing {");
    }
  }

  void print_block(const Block& block, std::size_t depth) {
    for (Instruction* instruction : block) {
      print_instruction(*instruction, depth);
      for (std::size_t i = 0; i < instruction->blocks.size(); ++i) {
        print_heading(*instruction, i, depth);
        print_block(instruction->blocks[i], depth + 1);
      }
      if (!instruction->blocks.empty()) print_line(depth, "}");
    }
  }

  void print_function(const Function& function) {
    local_labels_ = {};
    std::vector<std::string> parameters;
    for (Value parameter : function.parameters) {
      std::string& text = parameters.emplace_back(definition_text(*parameter));
      if (const Input* input = std::get_if<Input>(&parameter->detail)) {
        text += fmt::format(" = {}", name_of(*input));
      }
    }
    code_ += fmt::format("fn {}({})", function_labels_.of(function), fmt::join(parameters, ", "));
    if (function.result != nullptr) code_ += " -> " + type_text(function.result);
    code_ += " {\n";
    print_block(function.body, 1);
    code_ += "}\n";
  }

  std::string structs_;
  std::string globals_;
  std::string code_;
  std::unordered_set<const void*> declared_;
  TextLabels global_labels_;
  TextLabels function_labels_;
  TextLabels local_labels_;
};

}  // namespace

std::string to_text(const Module& module) { return TextPrinter().print(module); }

}  // namespace quire::ir
