#include "ir/builder.hpp"

#include <algorithm>

#include "ir/overloads.hpp"

namespace quire::ir {

namespace {

Values one_or_none(Value value) { return value != nullptr ? Values{value} : Values{}; }

bool could_be_noticed(const Instruction* instruction) {
  if (instruction->is(Op::call) || instruction->is(Op::texture_load) ||
      !instruction->blocks.empty() || effect_of(instruction->op) > Effect::reads) {
    return true;
  }
  if (!instruction->is(Op::load) && !instruction->is(Op::atomic_load)) return false;
  // A checked job reports a read past a runtime-sized array, which a parameter may point into.
  Value pointer = instruction->operands[0];
  return pointer->type->space == Space::storage &&
         (element_in(pointer) != nullptr || root_of(pointer)->is(Op::parameter));
}

}  // namespace

Value Builder::make(Op op, const Type* type, Values operands) {
  const auto id = static_cast<u32>(module_.instruction_count());
  return &module_.instructions_.add({op, id, type, std::move(operands), {}, {}, {}, span});
}

Value Builder::emit(Op op, const Type* type, Values operands) {
  return block_->emplace_back(make(op, type, std::move(operands)));
}

Value Builder::constant(std::shared_ptr<const Constant> value) {
  Value made = make(Op::constant, value->type);
  made->detail = std::move(value);
  return made;
}

Value Builder::constant(Constant value) {
  return constant(std::make_shared<const Constant>(std::move(value)));
}

Value Builder::integer(const Type* type, i64 value) {
  return constant(Constant::splat(type, {.integer = value}));
}

Value Builder::real(const Type* type, double value) {
  return constant(Constant::splat(type, {.real = value}));
}

Value Builder::zero(const Type* type) { return constant(Constant::splat(type)); }

Value Builder::word(u64 value) {
  return integer(types().scalar(Scalar::u32), static_cast<u32>(value));
}

Value Builder::boolean(bool value) {
  return integer(types().scalar(Scalar::boolean), value ? 1 : 0);
}

Value Builder::global(std::string name, const Type* type, Value initializer) {
  return module_.globals_.emplace_back(
      named(std::move(name), make(Op::global, type, one_or_none(initializer))));
}

Value Builder::binding(std::string name, const Type* type) {
  Value made = global(std::move(name), type);
  made->detail = static_cast<u32>(module_.bindings.size());
  return module_.bindings.emplace_back(made);
}

Value Builder::parameter(Function& function, std::string name, const Type* type) {
  return function.parameters.emplace_back(named(std::move(name), make(Op::parameter, type)));
}

Value Builder::input(Function& entry, std::string name, Input input) {
  Value made = parameter(entry, std::move(name), type_of(types(), input));
  made->detail = input;
  return made;
}

Value Builder::compute(Op op, const Type* type, Values operands) {
  const auto is_constant = [](Value operand) { return operand->is(Op::constant); };
  if ((op == Op::convert || is_evaluable(op)) && std::ranges::all_of(operands, is_constant))
    operands[0] = let("", operands[0]);
  return emit(op, type, std::move(operands));
}

Value Builder::apply(Op op, Values operands) {
  std::vector<const Type*> given(operands.size());
  std::ranges::transform(operands, given.begin(), &Instruction::type);
  const std::optional overload = resolve_overload(types(), op, given);
  if (!overload) fail(Error::Kind::internal, "a pass gave '{}' the wrong operands", name_of(op));
  return compute(op, overload->result, std::move(operands));
}

Value Builder::convert(const Type* type, Value value) {
  return value->type == type ? value : compute(Op::convert, type, {value});
}

Value Builder::bitcast(const Type* type, Value value) {
  return value->type == type ? value : compute(Op::bitcast, type, {value});
}

Value Builder::construct(const Type* type, Values parts) {
  return emit(Op::construct, type, std::move(parts));
}

Value Builder::splat(Value value, u32 count) {
  if (count == 1 || !value->type->is(Type::Kind::scalar)) return value;
  const Type* type = types().vector(value->type->scalar, count);
  return value->is(Op::constant) ? constant(Constant::splat(type, value->constant().scalars[0]))
                                 : construct(type, {value});
}

Value Builder::let(std::string name, Value constant) {
  return named(std::move(name), emit(Op::let, constant->type, {constant}));
}

const Type* Builder::part_type(Value whole, u32 index) {
  const Type* type = whole->type;
  return type->is_pointer() ? types().pointer_like(type, type->element->part(index))
                            : type->part(index);
}

Value Builder::member(Value whole, u32 index) {
  Value made = emit(Op::member, part_type(whole, index), {whole});
  made->detail = index;
  return made;
}

Value Builder::element(Value whole, Value index) {
  return emit(Op::element, part_type(whole, 0), {whole, index});
}

Value Builder::part(Value whole, u32 index) {
  if (whole->is(Op::constant)) return constant(whole->constant().part(index));
  const Type* type = whole->type->is_pointer() ? whole->type->element : whole->type;
  return type->is(Type::Kind::structure) ? member(whole, index) : element(whole, word(index));
}

Value Builder::swizzle(Value vector, Lanes lanes, u32 count) {
  if (count == 1) return part(vector, lanes[0]);
  Value made = emit(Op::swizzle, types().vector(vector->type->scalar, count), {vector});
  made->detail = lanes;
  return made;
}

Value Builder::var(std::string name, const Type* type, Value initializer) {
  const Type* pointer = types().pointer(Space::function, type, Access::read_write);
  return named(std::move(name), emit(Op::var, pointer, one_or_none(initializer)));
}

Value Builder::load(Value pointer) { return emit(Op::load, pointer->type->element, {pointer}); }

void Builder::store(Value pointer, Value value) { emit(Op::store, nullptr, {pointer, value}); }

Value Builder::pointer_at(Value address, const Type* type, Access access, u32 alignment) {
  Value made = emit(Op::pointer_at, types().pointer(Space::storage, type, access), {address});
  made->detail = alignment;
  return made;
}

Value Builder::call(Function& callee, Values arguments) {
  Value made = emit(Op::call, callee.result, std::move(arguments));
  made->detail = &callee;
  return made;
}

Block Builder::gather(const Fill& fill) {
  Block inner;
  Block* const outer = std::exchange(block_, &inner);
  if (fill) fill();
  block_ = outer;
  return inner;
}

void Builder::if_(Value condition, const Fill& then, const Fill& otherwise) {
  Value made = emit(Op::if_, nullptr, {condition});
  made->blocks.push_back(gather(then));
  made->blocks.push_back(gather(otherwise));
}

void Builder::loop(const Fill& body, const Fill& continuing) {
  Value made = emit(Op::loop, nullptr);
  made->blocks.push_back(gather(body));
  made->blocks.push_back(gather(continuing));
}

void Builder::count(Value first, u64 end, u64 step, const std::function<void(Value)>& body) {
  Value counter = var("i", first->type, first);
  loop(
      [&] {
        if_(apply(Op::less, {load(counter), word(end)}), {}, [&] { emit(Op::break_, nullptr); });
        body(load(counter));
      },
      [&] { store(counter, apply(Op::add, {load(counter), word(step)})); });
}

Value Builder::short_circuit(Op op, Value left, const std::function<Value()>& right) {
  const Span whole = span;
  Value second = nullptr;
  const Block work = gather([&] { second = right(); });
  span = whole;
  const auto keep_work = [&] { block_->insert(block_->end(), work.begin(), work.end()); };
  if (!notices_all && std::ranges::none_of(work, could_be_noticed)) {
    keep_work();
    return emit(op, left->type, {left, second});
  }
  Value result = var("", left->type, left);
  const Fill decide = [&] {
    keep_work();
    store(result, second);
  };
  if_(load(result), op == Op::bit_and ? decide : Fill{}, op == Op::bit_and ? Fill{} : decide);
  return load(result);
}

void Builder::return_(Value result) { emit(Op::return_, nullptr, one_or_none(result)); }

Value named(std::string name, Value value) {
  value->name = std::move(name);
  return value;
}

}  // namespace quire::ir
