#include "ir/validate.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include <fmt/ranges.h>

#include "ir/overloads.hpp"

namespace quire::ir {

namespace {

template <class Detail>
bool has_detail(const Instruction& instruction) {
  return std::holds_alternative<Detail>(instruction.detail);
}

bool is_binary_float(double real, int digits, int lowest_exponent, double largest) {
  int exponent = 0;
  std::frexp(real, &exponent);
  const double units = std::ldexp(real, digits - std::max(exponent, lowest_exponent));
  return std::abs(real) <= largest && units == std::trunc(units);
}

bool is_number_of(Scalar scalar, const Number& number) {
  switch (scalar) {
    case Scalar::boolean: return number.integer == 0 || number.integer == 1;
    case Scalar::i32: return std::in_range<std::int32_t>(number.integer);
    case Scalar::u32: return std::in_range<u32>(number.integer);
    case Scalar::f16: return is_binary_float(number.real, 11, -13, 65504);
    case Scalar::f32:
      return is_binary_float(number.real, 24, -125, std::numeric_limits<float>::max());
    default: return std::isfinite(number.real);
  }
}

/// Moves `next` past the scalars of one value.
bool are_numbers_of(const Type& type, const Number*& next) {
  if (type.is(Type::Kind::scalar)) return is_number_of(type.scalar, *next++);
  for (u32 i = 0; i < type.part_count(); ++i) {
    if (!are_numbers_of(*type.part(i), next)) return false;
  }
  return true;
}

bool are_parts_of(const Type& type, const Values& parts) {
  if (type.is(Type::Kind::vector)) {
    u32 components = 0;
    for (Value part : parts) {
      if (!part->type->is_plain() || part->type->scalar != type.scalar) return false;
      components += part->type->count;
    }
    return components == type.count || components == 1;
  }
  if (type.is(Type::Kind::scalar) || parts.size() != type.part_count()) return false;
  u32 index = 0;
  return std::ranges::all_of(parts, [&](Value part) { return part->type == type.part(index++); });
}

class ModuleValidator {
 public:
  explicit ModuleValidator(const Module& module)
      : module_(module),
        types_(module.types()),
        met_(module.instruction_count()),
        in_scope_(module.instruction_count()),
        is_called_(module.function_count()) {}

  void run() {
    require(module_.entry != nullptr, "there is no entry point");
    require(module_.entry->result == nullptr, "the entry point has a result");
    require(std::ranges::count(module_.workgroup_size, 0U) == 0, "the workgroup is empty");
    for (std::size_t i = 0; i < module_.bindings.size(); ++i) {
      at_ = module_.bindings[i];
      require(at_ != nullptr && at_->is(Op::global) && has_detail<u32>(*at_) && at_->index() == i,
              "a binding is not a global that knows its place");
      check_operand(*at_);
    }
    // `functions_of` trusts the IR, so it is of use only once all of that has been checked.
    reach(*module_.entry);
    while (!unchecked_.empty()) {
      function_ = unchecked_.back();
      unchecked_.pop_back();
      check_function();
    }
    check_no_recursion();
  }

 private:
  /// What the jumps in a construct have done. Those that never run count only for `continues`.
  struct Target {
    bool is_left = false;
    bool continues = false;
    bool is_repeated = false;
  };

  /// Where the jumps in a block may go.
  struct Surroundings {
    Target* of_break = nullptr;
    Target* of_continue = nullptr;
    Target* of_break_if = nullptr;
    bool may_return = true;
  };

  [[noreturn]] void refuse(std::string_view problem) const {
    std::string place = function_ != nullptr ? fmt::format(" in '{}'", function_->name) : "";
    if (at_ != nullptr) {
      const auto type_name = [](const Instruction* value) -> std::string {
        return value != nullptr && value->type != nullptr ? value->type->name : "nothing";
      };
      std::vector<std::string> operands(at_->operands.size());
      std::ranges::transform(at_->operands, operands.begin(), type_name);
      place += fmt::format(" at {}({}) -> {}", name_of(at_->op), fmt::join(operands, ", "),
                           type_name(at_));
      if (!at_->name.empty()) place += fmt::format(" named '{}'", at_->name);
      if (!at_->span.empty()) place += fmt::format(" from {}", module_.source().locate(at_->span));
    }
    fail(Error::Kind::internal, "the IR is not valid{}: {}", place, problem);
  }

  void require(bool holds, const char* problem) const {
    if (!holds) refuse(problem);
  }

  void require_operands(std::size_t count) const {
    require(at_->operands.size() == count, "it has the wrong number of operands");
  }

  void require_result(const Type* type) const {
    require(at_->type == type, "its result has the wrong type");
  }

  /// Whether this is the first time.
  bool meet(const Instruction& instruction) {
    require(instruction.id < met_.size() &&
                (met_[instruction.id] == nullptr || met_[instruction.id] == &instruction),
            "a value is from another module");
    const Type* type = instruction.type;
    require(
        type == nullptr || !(type->has(Scalar::abstract_int) || type->has(Scalar::abstract_float)),
        "a type is abstract");
    return std::exchange(met_[instruction.id], &instruction) == nullptr;
  }

  void reach(const Function& function) {
    require(function.id < is_called_.size(), "a function is from another module");
    if (!is_called_[function.id]) unchecked_.push_back(&function);
    is_called_[function.id] = true;
  }

  void check_no_recursion() {
    std::vector<bool> is_earlier(module_.function_count());
    for (const Function* function : functions_of(module_)) {
      function_ = function;
      each_instruction(function->body, [&](const Instruction& instruction) {
        at_ = &instruction;
        require(!at_->is(Op::call) || is_earlier[at_->callee().id], "it is recursive");
      });
      is_earlier[function->id] = true;
    }
  }

  void check_function() {
    for (Value parameter : function_->parameters) check_parameter(parameter);
    const bool reaches_end = check_block(function_->body, {}, true);
    close_scope(function_->parameters);
    at_ = nullptr;
    if (function_->result == nullptr) return;
    require(function_->result->is_constructible, "its result is not constructible");
    require(!reaches_end, "it may end without a result");
  }

  void check_parameter(const Instruction* parameter) {
    at_ = parameter;
    require(at_ != nullptr && at_->is(Op::parameter) && at_->type != nullptr,
            "this is not a parameter");
    require(meet(*at_), "it is in two places");
    in_scope_[at_->id] = true;
    if (function_ == module_.entry) {
      require(has_detail<Input>(*at_) && at_->input() != Input::other_stage,
              "it is not an input of a compute shader");
      require_result(type_of(types_, at_->input()));
    } else {
      require(!has_detail<Input>(*at_), "only an entry point has inputs");
      require(at_->type->is_constructible || at_->type->is_pointer() || at_->type->is_handle(),
              "no parameter can have its type");
    }
  }

  void close_scope(std::span<Instruction* const> values) {
    for (Value value : values) in_scope_[value->id] = false;
  }

  /// These three take whether control reaches the start, and give whether it reaches the end.
  bool check_block(const Block& block, const Surroundings& around, bool runs) {
    for (const Instruction* instruction : block) {
      runs = check_in_block(instruction, &block, around, runs);
    }
    close_scope(block);
    return runs;
  }

  bool check_in_block(const Instruction* instruction, const Block* block,
                      const Surroundings& around, bool runs) {
    check_instruction(instruction);
    if (is_jump(instruction->op)) {
      require(instruction == block->back(), "a jump is not at the end of its block");
      check_jump(around, runs);
      return false;
    }
    if (instruction->is(Op::loop)) return check_loop(*instruction, around.may_return, runs);
    if (instruction->blocks.empty()) return runs;
    Target end;
    Surroundings inside{instruction->is(Op::switch_) ? &end : around.of_break, around.of_continue,
                        nullptr, around.may_return};
    for (const Block& inner : instruction->blocks) {
      if (check_block(inner, inside, runs)) end.is_left = true;
    }
    return end.is_left;
  }

  bool check_loop(const Instruction& loop, bool may_return, bool runs) {
    const Block& body = loop.blocks[0];
    Target target;
    // The continuing block cannot use what a `continue` may skip.
    std::size_t never_skipped = 0;
    for (const Instruction* instruction : body) {
      if (!target.continues) ++never_skipped;
      runs = check_in_block(instruction, &body, {&target, &target, nullptr, may_return}, runs);
    }
    close_scope(std::span(body).subspan(never_skipped));
    check_block(loop.blocks[1], {nullptr, nullptr, &target, false}, runs || target.is_repeated);
    close_scope(body);
    return target.is_left;
  }

  void check_jump(const Surroundings& around, bool runs) const {
    if (at_->is(Op::return_)) return require(around.may_return, "it is in a continuing block");
    Target* target = at_->is(Op::break_)     ? around.of_break
                     : at_->is(Op::break_if) ? around.of_break_if
                                             : around.of_continue;
    require(target != nullptr, "it is outside the construct that it jumps in");
    target->continues |= at_->is(Op::continue_);
    (at_->is(Op::continue_) ? target->is_repeated : target->is_left) |= runs;
  }

  /// All but its blocks. It is kept out of line so that the recursion's frames stay small.
  [[gnu::noinline]] void check_instruction(const Instruction* instruction) {
    at_ = instruction;
    require(at_ != nullptr, "an instruction is null");
    require(meet(*at_), "it is in two places");
    for (Value operand : at_->operands) {
      require(operand != nullptr && operand->type != nullptr, "an operand is not a value");
      check_operand(*operand);
    }
    if (!at_->is(Op::switch_)) {
      require(at_->blocks.size() == (at_->is(Op::if_) || at_->is(Op::loop) ? 2 : 0),
              "it has the wrong number of blocks");
    }
    require_result(checked_result());
    in_scope_[at_->id] = true;
  }

  void check_operand(const Instruction& operand) {
    const bool is_new = meet(operand);
    if (!operand.is(Op::constant) && !operand.is(Op::global)) {
      return require(in_scope_[operand.id], "an operand is not in scope");
    }
    if (!is_new) return;
    const Instruction* user = std::exchange(at_, &operand);
    require(at_->type != nullptr, "it has no type");
    if (operand.is(Op::constant)) {
      check_constant();
    } else {
      check_global();
    }
    at_ = user;
  }

  void check_constant() {
    const auto* held = std::get_if<std::shared_ptr<const Constant>>(&at_->detail);
    require(held != nullptr && *held != nullptr, "it has no value");
    const Constant& constant = **held;
    require_result(constant.type);
    if (!checked_constants_.insert(&constant).second) return;
    require(constant.type->is_constructible, "its type is not constructible");
    require(constant.scalars.size() == constant.type->scalar_count,
            "it has the wrong number of scalars");
    const Number* next = constant.scalars.data();
    require(are_numbers_of(*constant.type, next), "it holds a number that its type cannot");
  }

  void check_global() {
    const Type& type = *at_->type;
    require(type.is_handle() || (type.is_pointer() && type.space != Space::function),
            "no global can have its type");
    if (type.is_handle() || is_resource(type.space)) {
      const Values& bound = type.is_handle() ? module_.handles : module_.bindings;
      require(has_detail<u32>(*at_) && at_->index() < bound.size() && bound[at_->index()] == at_,
              "it is not at its place among the bindings");
    } else {
      require(!has_detail<u32>(*at_), "only a resource can be bound");
    }
    if (at_->operands.empty()) return;
    require_operands(1);
    const Instruction* initializer = at_->operands[0];
    require(type.is_pointer() && type.space == Space::private_,
            "only a private global has an initializer");
    require(initializer != nullptr && initializer->is(Op::constant) &&
                initializer->type == type.element,
            "its initializer is not a constant of its type");
    check_operand(*initializer);
  }

  [[nodiscard]] const Type& operand_type(std::size_t index) const {
    return *at_->operands[index]->type;
  }

  /// The result's type, for an operation whose operands do not settle it.
  [[nodiscard]] const Type& stated_result() const {
    require(at_->type != nullptr, "it has no result");
    return *at_->type;
  }

  /// Checks the operands and the detail, and gives the type that the result must have.
  const Type* checked_result() {
    switch (at_->op) {
      case Op::constant:
      case Op::global:
      case Op::parameter: refuse("it belongs in no block");
      case Op::var: return checked_variable();
      case Op::load: require_operands(1); return checked_access(Access::write);
      case Op::store:
        require_operands(2);
        require(checked_access(Access::read) == &operand_type(1), "it stores the wrong type");
        return nullptr;
      case Op::pointer_at: return checked_address();
      case Op::member:
      case Op::element: return checked_part();
      case Op::swizzle: return checked_swizzle();
      case Op::construct:
        require(stated_result().is_constructible && are_parts_of(*at_->type, at_->operands),
                "its operands are not the parts of its result");
        return at_->type;
      case Op::convert:
        require_operands(1);
        require(operand_type(0).is_numeric(), "its operand is not numeric");
        return types_.with_scalar(&operand_type(0), stated_result().scalar);
      case Op::let:
        require_operands(1);
        require(at_->operands[0]->is(Op::constant), "its operand is not a constant");
        return &operand_type(0);
      case Op::call: return checked_call();
      case Op::print: return nullptr;
      case Op::assert_:
      case Op::if_:
      case Op::break_if:
        require_operands(1);
        require(&operand_type(0) == types_.scalar(Scalar::boolean), "its condition is not a bool");
        return nullptr;
      case Op::switch_: check_switch(); return nullptr;
      case Op::loop:
      case Op::discard:
      case Op::break_:
      case Op::continue_: require_operands(0); return nullptr;
      case Op::return_:
        require_operands(function_->result != nullptr ? 1 : 0);
        require(at_->operands.empty() || &operand_type(0) == function_->result,
                "it returns the wrong type");
        return nullptr;
      default: return checked_overload();
    }
  }

  const Type* checked_variable() {
    const Type* held = stated_result().element;
    require(held != nullptr && held->is_constructible, "what it holds is not constructible");
    if (!at_->operands.empty()) {
      require_operands(1);
      require(&operand_type(0) == held, "its initializer has the wrong type");
    }
    return types_.pointer(Space::function, held, Access::read_write);
  }

  [[nodiscard]] const Type* checked_address() const {
    require_operands(1);
    require(&operand_type(0) == types_.scalar(Scalar::u64), "its address is not a u64");
    require(has_detail<u32>(*at_), "it has no alignment");
    const Type& pointer = stated_result();
    require(pointer.is_pointer() && pointer.space == Space::storage &&
                (pointer.element->is_plain() || pointer.element->is(Type::Kind::atomic)),
            "it is not to a scalar, a vector or an atomic in storage");
    return &pointer;
  }

  /// What a load or a store moves.
  [[nodiscard]] const Type* checked_access(Access forbidden) const {
    const Type& pointer = operand_type(0);
    require(pointer.is_pointer() && pointer.element->is_constructible,
            "it needs a pointer to something constructible");
    require(pointer.access != forbidden, "the pointer's access mode forbids it");
    return pointer.element;
  }

  const Type* checked_part() {
    require_operands(at_->is(Op::member) ? 1 : 2);
    const Type& given = operand_type(0);
    const Type& whole = whole_of(*at_);
    if (at_->is(Op::member)) {
      require(has_detail<u32>(*at_) && at_->index() < whole.members.size(),
              "there is no such member");
    } else {
      check_index(whole, *at_->operands[1]);
    }
    const Type* part = whole.part(at_->is(Op::member) ? at_->index() : 0);
    return given.is_pointer() ? types_.pointer_like(&given, part) : part;
  }

  void check_index(const Type& whole, const Instruction& index) const {
    require(whole.kind >= Type::Kind::vector && whole.kind <= Type::Kind::array,
            "its operand has no elements");
    require(index.type->is_integer_scalar(), "its index is not an integer");
    if (!index.is(Op::constant)) return;
    const i64 place = index.constant().scalars[0].integer;
    require(whole.count == 0 ? place >= 0 || is_unsigned(index.type->scalar)
                             : place >= 0 && place < whole.count,
            "its index is out of range");
  }

  [[nodiscard]] const Type* checked_swizzle() const {
    require_operands(1);
    const Type& from = operand_type(0);
    require(from.is(Type::Kind::vector) && stated_result().is(Type::Kind::vector),
            "it does not make a vector from a vector");
    require(has_detail<Lanes>(*at_), "it has no lanes");
    for (u32 i = 0; i < at_->type->count; ++i) {
      require(at_->lanes()[i] < from.count, "a lane is out of range");
    }
    return types_.vector(from.scalar, at_->type->count);
  }

  const Type* checked_call() {
    require(has_detail<Function*>(*at_) && std::get<Function*>(at_->detail) != nullptr,
            "it has no callee");
    const Function& callee = at_->callee();
    require(std::ranges::equal(at_->operands, callee.parameters, {}, &Instruction::type,
                               &Instruction::type),
            "its arguments do not match the callee's parameters");
    reach(callee);
    return callee.result;
  }

  void check_switch() const {
    require_operands(1);
    require(operand_type(0).is_integer_scalar(), "its selector is not an integer");
    require(has_detail<Cases>(*at_) && at_->blocks.size() == at_->cases().size() + 1,
            "it needs a block for each clause and for the default");
    std::unordered_set<i64> taken;
    for (const std::vector<i64>& clause : at_->cases()) {
      require(!clause.empty(), "a clause has no value");
      for (const i64 value : clause) {
        require(is_number_of(operand_type(0).scalar, {.integer = value}),
                "a case does not fit the selector's type");
        require(taken.insert(value).second, "two cases have one value");
      }
    }
  }

  const Type* checked_overload() {
    std::vector<const Type*> given(at_->operands.size());
    std::ranges::transform(at_->operands, given.begin(), &Instruction::type);
    const Type* target = at_->is(Op::bitcast) ? &stated_result() : nullptr;
    const std::optional overload = resolve_overload(types_, at_->op, given, false, target);
    require(overload && overload->parameters == given, "no overload takes its operands");
    return overload->result;
  }

  const Module& module_;
  Types& types_;
  /// By id.
  std::vector<const Instruction*> met_;
  std::vector<bool> in_scope_;
  std::vector<bool> is_called_;
  std::vector<const Function*> unchecked_;
  /// Many instructions may share one large table.
  std::unordered_set<const Constant*> checked_constants_;
  /// What is being checked, and what a refusal names.
  const Function* function_ = nullptr;
  const Instruction* at_ = nullptr;
};

}  // namespace

void validate(const Module& module) { ModuleValidator(module).run(); }

}  // namespace quire::ir
