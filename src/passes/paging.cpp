// Each access to a runtime-sized array becomes a call of a small function that is made for its
// array, its path into the element and its operation. A store through a path touches nothing else.

#include <map>

#include "passes/bindings.hpp"

namespace quire::passes {

namespace {

/// What the accesses that share a function have in common.
struct ArrayAccess {
  /// A member or a constant index. Nothing for an index that is an argument.
  using Step = std::optional<u32>;

  u32 resource = 0;
  Op op = Op::load;
  Scalar index = Scalar::u32;
  bool in_range = false;
  std::vector<Step> path{};

  auto operator<=>(const ArrayAccess&) const = default;
};

/// The parameters of such a function.
struct AccessInputs {
  Value index = nullptr;
  Values path_indices{};
  /// What the operation takes after its pointer.
  Values operands{};
  /// Only if the job is checked.
  Value span = nullptr;
};

class Pager {
 public:
  Pager(Module& module, const Shape& shape, const Overlapped& overlapped, Dialect dialect)
      : module_(module),
        shape_(shape),
        overlapped_(overlapped),
        is_robust_(dialect != Dialect::spirv),
        word_(module.types().scalar(Scalar::u32)),
        pair_(module.types().vector(Scalar::u32, 2)),
        bindings_(declare_bindings(module, shape)),
        paged_{bindings_.job, bindings_.indirect_count},
        held_(shape.resources.size()) {}

  Paged run() {
    if (shape_.checked) paged_.report = &make_report();
    for (u32 r = 0; r < held_.size(); ++r) {
      if (shape_.resources[r].preloaded) add_preload(r);
    }
    ir::rewrite(module_, [&](Builder& b, Instruction& one) { return redirect(b, one); });
    // What is left of the author's variables is of fixed size.
    remove_unused(module_);
    ir::rewrite(module_, [&](Builder&, Instruction& instruction) {
      for (Value& operand : instruction.operands) {
        if (const auto r = original_resource(operand)) operand = bindings_.resources[*r].whole;
      }
      return &instruction;
    });
    ir::refresh_pointer_types(module_);
    return std::move(paged_);
  }

 private:
  [[nodiscard]] std::optional<u32> original_resource(Value value) const {
    const auto place = value->is(Op::global) ? ir::binding_of(value) : std::nullopt;
    return place && *place < held_.size() && bindings_.resources[*place].original == value
               ? place
               : std::nullopt;
  }

  Value redirect(Builder& b, Instruction& instruction) {
    if (instruction.is(Op::array_length))
      return length(b, ir::binding_of(instruction.operands[0]).value());
    if (!instruction.is(Op::load) && !instruction.is(Op::store) && !is_atomic(instruction.op))
      return &instruction;
    Value element = ir::element_in(instruction.operands[0]);
    if (element == nullptr) return &instruction;

    const u32 resource = ir::binding_of(element).value();
    const bool is_proved =
        !shape_.resources[resource].guarded && !overlapped_.speculative.contains(&instruction);
    ArrayAccess access{resource, instruction.op, element->operands[1]->type->scalar,
                       is_proved || overlapped_.in_range.contains(element)};
    Values arguments{element->operands[1]};
    trace_path(instruction.operands[0], element, access, arguments);
    arguments.insert(arguments.end(), instruction.operands.begin() + 1, instruction.operands.end());
    if (shape_.checked) arguments.push_back(span_of(b, instruction));
    Function*& accessor = accessors_[access];
    if (accessor == nullptr) accessor = &make_accessor(access, instruction);
    return b.call(*accessor, std::move(arguments));
  }

  static void trace_path(Value pointer, Value element, ArrayAccess& access, Values& arguments) {
    if (pointer == element) return;
    trace_path(pointer->operands[0], element, access, arguments);
    if (pointer->is(Op::member)) {
      access.path.emplace_back(pointer->index());
    } else if (Value index = pointer->operands[1]; index->is(Op::constant)) {
      access.path.emplace_back(static_cast<u32>(index->constant().scalars[0].integer));
    } else {
      access.path.emplace_back();
      arguments.push_back(index);
    }
  }

  Function& make_accessor(const ArrayAccess& access, const Instruction& example) {
    const std::size_t before = module_.instruction_count();
    Function& function = module_.add_function(
        fmt::format("{}_{}", name_of(access.op), name_of_resource(access.resource)), example.type);
    Builder b(module_, function.body);
    AccessInputs inputs{b.parameter(function, "index", b.types().scalar(access.index))};
    for (const ArrayAccess::Step& step : access.path) {
      if (!step) inputs.path_indices.push_back(b.parameter(function, "inner", word_));
    }
    for (Value operand : std::span(example.operands).subspan(1))
      inputs.operands.push_back(b.parameter(function, "value", operand->type));
    if (shape_.checked) inputs.span = b.parameter(function, "span", pair_);

    if (Value result = access_guarded(b, access, inputs, example.type)) b.return_(result);
    made_ += module_.instruction_count() - before;
    if (made_ > ir::limit::copied_operations) {
      module_.source().fail(example.span,
                            "the code that picks pages is over the limit of {} operations",
                            ir::limit::copied_operations);
    }
    return function;
  }

  /// These give the operation's result, which has `type`, or null if it has none.
  Value access_guarded(Builder& b, const ArrayAccess& access, const AccessInputs& inputs,
                       const Type* type) {
    const ResourceShape& bound = shape_.resources[access.resource];
    const bool loads = access.op == Op::load;
    if (loads && bound.preloaded) return perform(b, access, inputs, held_[access.resource], type);
    if (access.in_range && !is_robust_ && bound.pages == 1 && !bound.offset) {
      // The index may have 64 bits, and is kept so.
      return perform(b, access, inputs, b.element(page(b, access.resource, 0), inputs.index), type);
    }
    if (access.in_range) return access_pages(b, access, inputs, type);
    if (loads && type->is_plain() && bound.pages == 1 && !shape_.checked) {
      // Without a branch the load can overlap with others. A page always has room for an element.
      Value inside = in_range(b, access.resource, inputs.index);
      Value at = position(b, access.resource, inputs.index);
      if (!is_robust_) at = b.apply(Op::select, {b.word(0), at, inside});
      Value element = b.element(page(b, access.resource, 0), at);
      return b.apply(Op::select, {b.zero(type), perform(b, access, inputs, element, type), inside});
    }
    b.if_(b.apply(Op::logical_not, {in_range(b, access.resource, inputs.index)}), [&] {
      if (shape_.checked) {
        b.call(*paged_.report,
               {b.word(access.resource), inputs.span, as_pair(b, inputs.index), b.zero(pair_)});
      }
      b.return_(result_out_of_range(b, access.op, type, inputs.operands));
    });
    return access_pages(b, access, inputs, type);
  }

  Value access_pages(Builder& b, const ArrayAccess& access, const AccessInputs& inputs,
                     const Type* type) {
    const ResourceShape& bound = shape_.resources[access.resource];
    const auto on_page = [&](u32 number, Value index) {
      return perform(b, access, inputs, b.element(page(b, access.resource, number), index), type);
    };
    Value at = position(b, access.resource, inputs.index);
    if (bound.pages == 1) return on_page(0, at);

    // No case returns: a driver would nest all the later ones in each that did.
    Value result = type != nullptr ? b.var("result", type) : nullptr;
    Value within =
        named("within", b.apply(Op::bit_and, {at, b.word((u64{1} << bound.page_shift) - 1)}));
    Value choice =
        b.emit(Op::switch_, nullptr, {b.apply(Op::shift_right, {at, b.word(bound.page_shift)})});
    ir::Cases cases;
    for (u32 number = 0; number < bound.pages; ++number) {
      if (number + 1 < bound.pages) cases.push_back({number});
      choice->blocks.push_back(b.gather([&] {
        if (Value found = on_page(number, within)) b.store(result, found);
      }));
    }
    choice->detail = std::move(cases);
    return result != nullptr ? b.load(result) : nullptr;
  }

  static Value perform(Builder& b, const ArrayAccess& access, const AccessInputs& inputs,
                       Value element, const Type* type) {
    Values operands{element};
    auto index = inputs.path_indices.begin();
    for (const ArrayAccess::Step& step : access.path)
      operands[0] = step ? b.part(operands[0], *step) : b.element(operands[0], *index++);
    operands.insert(operands.end(), inputs.operands.begin(), inputs.operands.end());
    Value done = b.emit(access.op, type, std::move(operands));
    return type != nullptr ? done : nullptr;
  }

  [[nodiscard]] const std::string& name_of_resource(u32 resource) const {
    return bindings_.resources[resource].original->name;
  }

  Value parameter_of(Builder& b, u32 resource, std::size_t word) const {
    return paged_.load_parameter(b, bindings_.resources[resource].first_word + word);
  }

  Value length(Builder& b, u32 resource) const {
    if (const std::optional known = shape_.resources[resource].sizes.length)
      return b.let("length", b.word(*known));
    return parameter_of(b, resource, parameter::length);
  }

  Value in_range(Builder& b, u32 resource, Value index) const {
    const Type* natural = index->type->bytes == 8 ? b.types().scalar(Scalar::u64) : word_;
    Value below =
        b.apply(Op::less, {b.convert(natural, index), b.convert(natural, length(b, resource))});
    if (index->type->scalar != Scalar::i32) return below;
    return b.apply(Op::bit_and, {below, b.apply(Op::greater_equal, {index, b.zero(index->type)})});
  }

  /// From an index to a place in the pages that are bound.
  Value position(Builder& b, u32 resource, Value index) const {
    Value at = b.convert(word_, index);
    const ResourceShape& bound = shape_.resources[resource];
    if (!bound.offset) return at;
    Value offset = parameter_of(b, resource, parameter::offset);
    for (u32 run = 1; run < bound.runs; ++run) {
      Value is_earlier = b.apply(Op::less, {at, parameter_of(b, resource, parameter::run(run))});
      offset = b.apply(Op::select,
                       {parameter_of(b, resource, parameter::run(run) + 1), offset, is_earlier});
    }
    at = b.apply(Op::add, {at, offset});
    // A load that is made ahead of its conditions may be of an element that is not bound.
    if (bound.runs > 0 && !is_robust_)
      at = b.apply(Op::min, {at, parameter_of(b, resource, parameter::last)});
    return named("at", at);
  }

  /// A pointer to one of the arrays that are bound.
  Value page(Builder& b, u32 resource, u32 number) const {
    const Bindings::Resource& owner =
        bindings_.resources[shape_.resources[resource].shares.value_or(resource)];
    if (!owner.pages.empty()) return owner.pages[number];
    return b.member(owner.whole, owner.whole->type->element->part_count() - 1);
  }

  /// The first fault is kept.
  Function& make_report() {
    Function& report = module_.add_function("report", nullptr);
    Builder b(module_, report.body);
    Value fault = bindings_.fault;
    const Type* type = fault->type->element;
    Value earlier = b.apply(Op::atomic_exchange, {b.member(fault, 0), b.word(1)});
    b.if_(b.apply(Op::equal, {earlier, b.word(0)}), [&] {
      for (u32 i = 1; i < type->part_count(); ++i)
        b.store(b.member(fault, i), b.parameter(report, type->members[i].name, type->part(i)));
    });
    return report;
  }

  void add_preload(u32 resource) {
    const std::string& name = name_of_resource(resource);
    const Type* type =
        bindings_.resources[resource].original->type->element->runtime_array()->element;
    Function& fetch = module_.add_function("fetch_" + name, type);
    Builder b(module_, fetch.body);
    Value at = position(b, resource, b.parameter(fetch, "index", word_));
    b.return_(b.load(b.element(page(b, resource, 0), at)));
    held_[resource] =
        b.global("held_" + name, b.types().pointer(Space::private_, type, ir::Access::read_write));
    paged_.preloads.push_back({resource, &fetch, held_[resource]});
  }

  Module& module_;
  const Shape& shape_;
  const Overlapped& overlapped_;
  /// Whether the device makes a load from outside a binding harmless.
  bool is_robust_;
  const Type* word_;
  const Type* pair_;
  Bindings bindings_;
  Paged paged_;
  /// For each resource that is preloaded.
  Values held_;
  std::map<ArrayAccess, Function*> accessors_;
  u64 made_ = 0;
};

}  // namespace

Value span_of(Builder& builder, const Instruction& access) {
  return builder.constant(
      {builder.types().vector(Scalar::u32, 2), {{access.span.begin}, {access.span.end}}});
}

Paged page_arrays(Module& module, const Shape& shape, const Overlapped& overlapped,
                  Dialect dialect) {
  return Pager(module, shape, overlapped, dialect).run();
}

}  // namespace quire::passes
