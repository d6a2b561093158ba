// A pointer in WGSL cannot be stored, returned or chosen at run time, so each one is a variable and
// a path that are known here, plus the values of the path's indices. A function that takes pointers
// gets a variant for each set of paths that it is called with, which takes the indices instead.
// A texture or a sampler is always a global, and goes the same way.

#include <algorithm>
#include <map>

#include "analysis/size.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

namespace {

bool is_pointer(Value value) { return value->type->is_pointer(); }

/// What a call gives its callee, with each pointer taken apart.
struct Arguments {
  /// Equal for calls that can share a variant.
  std::vector<std::uintptr_t> paths;
  /// The variant's arguments, and the parameter that each is for.
  Values values;
  Values parameters;

  void add(Value argument, Value parameter) {
    if (!is_pointer(argument) && !argument->type->is_handle()) {
      pass(argument, parameter);
    } else if (argument->is_part()) {
      add(argument->operands[0], parameter);
      add_step(*argument, parameter);
    } else if (argument->is(Op::global)) {
      paths.insert(paths.end(), {static_cast<u32>(Op::global), argument->id});
    } else {
      // A variable that is given twice is passed once, so that no parameters alias.
      const auto place = static_cast<u32>(std::ranges::find(values, argument) - values.begin());
      if (place == values.size()) pass(argument, parameter);
      paths.insert(paths.end(), {static_cast<u32>(Op::var), place, identity_of(argument->type)});
    }
  }

 private:
  static std::uintptr_t identity_of(const Type* type) {
    return reinterpret_cast<std::uintptr_t>(type);
  }

  void pass(Value value, Value parameter) {
    values.push_back(value);
    parameters.push_back(parameter);
  }

  void add_step(const Instruction& part, Value parameter) {
    paths.push_back(static_cast<u32>(part.op));
    paths.push_back(part.is(Op::member) ? part.index() : identity_of(part.operands[1]->type));
    if (part.is(Op::element)) pass(part.operands[1], parameter);
  }
};

class Specializer {
 public:
  explicit Specializer(Module& module) : module_(module) {}

  void run() {
    variants_[{module_.entry->id, {}}] = module_.entry;
    waiting_.push_back(module_.entry);
    while (!waiting_.empty()) {
      const Function* next = waiting_.back();
      waiting_.pop_back();
      ir::each_instruction(next->body, [&](Instruction& instruction) {
        if (instruction.is(Op::call)) redirect(instruction);
      });
    }
  }

 private:
  void redirect(Instruction& call) {
    Function& callee = call.callee();
    Arguments arguments;
    for (std::size_t i = 0; i < call.operands.size(); ++i)
      arguments.add(call.operands[i], callee.parameters[i]);
    Function*& variant = variants_[{callee.id, arguments.paths}];
    if (variant == nullptr) {
      variant = arguments.paths.empty() ? &callee : &make_variant(call, arguments);
      waiting_.push_back(variant);
    }
    call.detail = variant;
    call.operands = std::move(arguments.values);
  }

  Function& make_variant(const Instruction& call, const Arguments& arguments) {
    const Function& original = call.callee();
    copied_ += analysis::size_of(original.body);
    if (copied_ > ir::limit::copied_operations) {
      module_.source().fail(call.span,
                            "copying functions for each variable that they are given a pointer to "
                            "is over the limit of {} operations",
                            ir::limit::copied_operations);
    }
    Function& variant = module_.add_function(original.name, original.result, original.span);
    Builder builder(module_, variant.body);
    for (std::size_t i = 0; i < arguments.values.size(); ++i) {
      const Instruction& parameter = *arguments.parameters[i];
      const Type* type = arguments.values[i]->type;
      const bool is_index = parameter.type->is_pointer() && !type->is_pointer();
      builder.parameter(variant, parameter.name + (is_index ? "_index" : ""), type);
    }

    std::size_t taken = 0;
    const auto rebuild = [&](const auto& self, Value argument) -> Value {
      if (argument->is(Op::global)) return argument;
      if (!is_pointer(argument)) return variant.parameters[taken++];
      if (!argument->is_part()) {
        const auto place = static_cast<std::size_t>(std::ranges::find(arguments.values, argument) -
                                                    arguments.values.begin());
        taken = std::max(taken, place + 1);
        return variant.parameters[place];
      }
      Value whole = self(self, argument->operands[0]);
      return argument->is(Op::member) ? builder.member(whole, argument->index())
                                      : builder.element(whole, variant.parameters[taken++]);
    };
    ir::Copies copies;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      builder.span = original.parameters[i]->span;
      copies[original.parameters[i]] = rebuild(rebuild, call.operands[i]);
    }
    ir::copy(builder, original.body, copies);
    return variant;
  }

  Module& module_;
  std::map<std::pair<u32, std::vector<std::uintptr_t>>, Function*> variants_;
  /// Functions whose own calls have not been redirected.
  std::vector<const Function*> waiting_;
  u64 copied_ = 0;
};

}  // namespace

void specialize_pointers(Module& module) { Specializer(module).run(); }

}  // namespace quire::passes
