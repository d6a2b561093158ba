// A driver works out `exp` of a constant, or a division by one, to other bits than its device
// would. One shader of a kernel may know a size or a test's result that another does not, so an
// operand that might follow from those is multiplied by a 1 that the driver cannot know.

#include <cmath>
#include <ranges>

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

bool is_power_of_two(const Instruction& real) {
  return real.is(Op::constant) &&
         std::ranges::all_of(real.constant().scalars, [](const ir::Number& number) {
           int exponent = 0;
           return std::abs(std::frexp(number.real, &exponent)) == 0.5;
         });
}

/// Those whose bits may depend on whether the driver knows them.
std::span<Value> delicate_operands(Instruction& one, const Capabilities& device) {
  const std::span all(one.operands);
  if (one.is(Op::convert)) {
    const bool rounds = one.type->scalar == Scalar::f16 && all[0]->type->scalar != Scalar::boolean;
    return rounds ? all : all.first(0);
  }
  if (!is_evaluable(one.op) || is_comparison(one.op)) return {};
  if (!is_float(one.type->scalar) && !is_float(all[0]->type->scalar)) {
    // NVIDIA's driver gets some pairs of 64-bit divisions by a constant wrong.
    const bool divides = one.is(Op::divide) || one.is(Op::remainder);
    return divides && one.type->bytes / one.type->count == 8 ? all.last(1) : all.first(0);
  }
  switch (one.op) {
    case Op::divide: return is_power_of_two(*all[1]) ? all.first(0) : all;
    case Op::fma: return all.first(device.rounds_known_products ? 2 : 0);
    case Op::negate:
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::abs:
    case Op::sign:
    case Op::min:
    case Op::max:
    case Op::clamp:
    case Op::saturate:
    case Op::step:
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::trunc:
    case Op::select:
    case Op::bitcast:
    case Op::transpose: return {};
    default: return all;
  }
}

class Hider {
 public:
  Hider(Module& module, const Capabilities& device)
      : module_(module), device_(device), varies_(module.instruction_count()) {}

  Value run() {
    for (Value input : module_.entry->parameters) varies_[input->id] = true;
    const std::vector functions = ir::functions_of(module_);
    for (Function* function : std::views::reverse(functions))
      ir::rewrite(module_, *function, [&](Builder& b, Instruction& one) { return visit(b, one); });
    return one_;
  }

 private:
  /// Whether a driver may know more of it in one shader than in another.
  [[nodiscard]] bool varies(Value value) const {
    return value->type->is_pointer() || (value->id < varies_.size() && varies_[value->id]);
  }

  Value visit(Builder& b, Instruction& one) {
    for (Value& operand : delicate_operands(one, device_)) {
      if (varies(operand)) operand = b.apply(Op::multiply, {operand, unknown_one(b, operand)});
    }
    varies_[one.id] = std::ranges::any_of(one.operands, [&](Value v) { return varies(v); });
    if (one.is(Op::load)) {
      varies_[one.id] = !loads_data(one);
    } else if (one.is(Op::let)) {
      // A bool may be a test that the interior has taken as passed.
      if (one.type->scalar == Scalar::boolean) varies_[one.id] = true;
    } else if (one.is(Op::call)) {
      for (std::size_t i = 0; i < one.operands.size(); ++i) {
        if (varies(one.operands[i])) varies_[one.callee().parameters[i]->id] = true;
      }
      // quire's own functions use nothing but their arguments.
      if (!one.callee().span.empty()) varies_[one.id] = true;
    } else if (ir::effect_of(one.op) != ir::Effect::none) {
      varies_[one.id] = true;
    }
    return &one;
  }

  /// From memory that the kernel has not stored to, and that holds no size.
  static bool loads_data(const Instruction& load) {
    Value pointer = load.operands[0];
    const bool has_words = load.type->has(Scalar::u32) || load.type->has(Scalar::i32);
    return is_resource(pointer->type->space) && pointer->type->access == ir::Access::read &&
           (!has_words || ir::element_in(pointer) != nullptr);
  }

  Value unknown_one(Builder& b, Value beside) {
    ir::Types& types = module_.types();
    if (one_ == nullptr) {
      one_ = b.global(
          "one", types.pointer(Space::private_, types.scalar(Scalar::u32), ir::Access::read_write));
    }
    return b.convert(types.scalar(beside->type->scalar), b.load(one_));
  }

  Module& module_;
  const Capabilities& device_;
  /// By id.
  std::vector<bool> varies_;
  Value one_ = nullptr;
};

}  // namespace

Value hide_inexact_operands(Module& module, const Capabilities& device) {
  return Hider(module, device).run();
}

}  // namespace quire::passes
