// The device runs blocks, and the author's kernel sees workgroups. Its ids are passed as arguments,
// never through private variables, so that Tint's uniformity analysis still sees `workgroup_id`
// and `num_workgroups` as uniform.

#include <algorithm>

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

using ir::Input;

class Wrapper {
 public:
  Wrapper(Module& module, const analysis::Facts& facts, const Shape& shape, const Paged& paged)
      : module_(module),
        facts_(facts),
        shape_(shape),
        paged_(paged),
        kernel_(*module.entry),
        size_(module.workgroup_size),
        entry_(module.add_function("quire_main", nullptr)),
        b_(module, entry_.body) {}

  void run(Value unknown_one) {
    take_inputs();
    locate_block();
    if (unknown_one != nullptr) b_.store(unknown_one, plus(paged_.unknown_zero(b_), 1));

    // Every load comes before the first call.
    std::vector<Values> fetched(shape_.repeats);
    for (u32 repeat = 0; repeat < shape_.repeats; ++repeat) {
      for (const Paged::Preload& preload : paged_.preloads) {
        Value index = own_index(preload.resource, repeat * shape_.merge);
        fetched[repeat].push_back(named("early", b_.call(*preload.fetch, {index})));
      }
    }
    for (u32 repeat = 0; repeat < shape_.repeats; ++repeat) {
      for (std::size_t i = 0; i < paged_.preloads.size(); ++i)
        b_.store(paged_.preloads[i].held, fetched[repeat][i]);
      // The workgroup before must have done with the memory that they share.
      if (repeat > 0 && facts_.cooperates) b_.apply(Op::workgroup_barrier, {});
      call_kernel(repeat * shape_.merge);
    }

    for (Value parameter : kernel_.parameters) parameter->detail = {};
    module_.entry = &entry_;
  }

 private:
  // Arithmetic that leaves out what changes nothing, to keep the shader readable. Two values come
  // in braces, within which C++ fixes the order of evaluation and so that of the instructions.
  Value plus(Values sides) { return b_.apply(Op::add, std::move(sides)); }
  Value plus(Value a, u32 b) { return b == 0 ? a : plus({a, b_.word(b)}); }
  Value times(Values sides) { return b_.apply(Op::multiply, std::move(sides)); }
  Value times(Value a, u32 b) { return b == 1 ? a : times({a, b_.word(b)}); }
  Value minus(Values sides) { return b_.apply(Op::subtract, std::move(sides)); }
  Value over(Values sides) { return b_.apply(Op::divide, std::move(sides)); }
  Value modulo(Values sides) { return b_.apply(Op::remainder, std::move(sides)); }
  Value x(Value axes) { return b_.part(axes, 0); }
  Value y(Value axes) { return b_.part(axes, 1); }
  Value z(Value axes) { return b_.part(axes, 2); }
  [[nodiscard]] const Type* axes_type() const { return b_.types().vector(Scalar::u32, 3); }
  Value axes(Values parts) { return b_.construct(axes_type(), std::move(parts)); }
  Value fixed_axes(u32 x, u32 y, u32 z) { return b_.constant({axes_type(), {{x}, {y}, {z}}}); }
  Value with_x(Value id, Value first) { return axes({first, b_.swizzle(id, {1, 2}, 2)}); }
  /// The place of `id` in a box, counting along x first.
  Value flatten(Value id, Value box) {
    return plus({x(id), times({x(box), plus({y(id), times({y(box), z(id)})})})});
  }
  Value parameter(std::size_t word) { return paged_.load_parameter(b_, word); }

  void return_if(Value condition) {
    b_.if_(condition, [&] { b_.return_(); });
  }

  void take_inputs() {
    const auto [width, height, depth] = size_;
    block_ = b_.input(entry_, "block", Input::workgroup_id);
    if (shape_.layout == Layout::indirect)
      blocks_ = b_.input(entry_, "blocks", Input::num_workgroups);
    thread_index_ = b_.input(entry_, "thread_index", Input::local_invocation_index);
    const bool has_subgroups = std::ranges::any_of(
        kernel_.parameters, [](Value taken) { return is_per_subgroup(taken->input()); });
    if (has_subgroups && height * depth > 1) {
      // naga gives subgroup ids only to a block that is one row.
      module_.workgroup_size = {width * height * depth, 1, 1};
      Value row = named("row", over({thread_index_, b_.word(width)}));
      thread_ =
          named("thread", axes({modulo({thread_index_, b_.word(width)}),
                                modulo({row, b_.word(height)}), over({row, b_.word(height)})}));
    } else {
      module_.workgroup_size[0] *= shape_.merge;
      thread_ = b_.input(entry_, "thread", Input::local_invocation_id);
    }
  }

  /// Finds the block's first workgroup, and returns if the block is one too many.
  void locate_block() {
    if (shape_.layout == Layout::indirect) return locate_in_folded_grid();
    const u32 per_block = shape_.merge * shape_.repeats;
    total_ = parameter(parameter::total);
    Value first = parameter(parameter::first);
    Value number = x(block_);
    if (shape_.layout == Layout::line) {
      number = named("number", plus({number, times({y(block_), parameter(parameter::row)})}));
      return_if(b_.apply(Op::greater_equal, {number, parameter(parameter::blocks)}));
      start_ = with_x(first, plus({x(first), times(number, per_block)}));
    } else {
      start_ =
          plus({first, per_block == 1 ? block_ : times({block_, fixed_axes(per_block, 1, 1)})});
    }
    start_->name = "start";
    left_ = named("left", minus({parameter(parameter::count), times(number, per_block)}));
  }

  /// A row of the author's grid is cut into rows of blocks, which are numbered through y and z.
  void locate_in_folded_grid() {
    total_ = b_.load(paged_.indirect_count);
    Value cuts = named("cuts", plus(over({minus({x(total_), b_.word(1)}), x(blocks_)}), 1));
    Value number = named("number", plus({y(block_), times({z(block_), y(blocks_)})}));
    Value row = named("row", over({number, cuts}));
    Value skipped = named("skipped", times({modulo({number, cuts}), x(blocks_)}));
    start_ =
        named("start",
              axes({plus({skipped, x(block_)}), modulo({row, y(total_)}), over({row, y(total_)})}));
    Value past_row = b_.apply(Op::greater_equal, {x(block_), minus({x(total_), skipped})});
    return_if(
        b_.apply(Op::bit_or, {past_row, b_.apply(Op::greater_equal, {z(start_), z(total_)})}));
  }

  /// The one index that a thread uses in a preloaded array.
  Value own_index(u32 resource, u32 skipped) {
    const analysis::Linear index = facts_.resources[resource].linear.value();
    Value of_group = times(plus(x(start_), skipped), static_cast<u32>(index.per_group));
    Value own = plus({of_group, times(x(thread_), static_cast<u32>(index.per_thread))});
    // What is left of the workgroup's term, once the thread's has run on across the block.
    if (const auto jump = static_cast<u32>(index.per_group - index.per_thread * size_[0]))
      own = plus({own, times(over({x(thread_), b_.word(size_[0])}), jump)});
    return plus(own, static_cast<u32>(index.low));
  }

  /// For the workgroups that come `skipped` after the block's first.
  void call_kernel(u32 skipped) {
    const auto call = [&] {
      Values arguments;
      for (Value taken : kernel_.parameters) arguments.push_back(value_of(taken->input(), skipped));
      b_.call(kernel_, std::move(arguments));
    };
    if (shape_.interior || shape_.merge * shape_.repeats == 1) return call();
    b_.if_(b_.apply(Op::less, {own_group(skipped), left_}), call);
  }

  /// The thread's workgroup, counted from the block's first.
  Value own_group(u32 skipped) {
    if (shape_.merge == 1) return b_.word(skipped);
    return plus(over({x(thread_), b_.word(size_[0])}), skipped);
  }

  Value value_of(Input input, u32 skipped) {
    const bool merged = shape_.merge > 1;
    Value size = fixed_axes(size_[0], size_[1], size_[2]);
    switch (input) {
      case Input::local_invocation_id:
        return merged ? with_x(thread_, modulo({x(thread_), x(size)})) : thread_;
      case Input::local_invocation_index:
        return merged ? flatten(value_of(Input::local_invocation_id, skipped), size)
                      : thread_index_;
      case Input::global_invocation_id:
        return plus(
            {times({skipped == 0 ? start_ : plus({start_, fixed_axes(skipped, 0, 0)}), size}),
             thread_});
      case Input::global_invocation_index: {
        Value grid = times({total_, size});
        return flatten(value_of(Input::global_invocation_id, skipped), grid);
      }
      case Input::workgroup_id:
        return merged || skipped > 0 ? with_x(start_, plus({x(start_), own_group(skipped)}))
                                     : start_;
      case Input::workgroup_index: return flatten(value_of(Input::workgroup_id, skipped), total_);
      case Input::num_workgroups: return total_;
      // A kernel that takes these has its block to itself.
      default: return input_of(b_, entry_, std::string(name_of(input)), input);
    }
  }

  Module& module_;
  const analysis::Facts& facts_;
  const Shape& shape_;
  const Paged& paged_;
  Function& kernel_;
  /// Of the author's workgroup.
  std::array<u32, 3> size_;
  Function& entry_;
  Builder b_;

  Value block_ = nullptr;
  Value blocks_ = nullptr;
  Value thread_ = nullptr;
  Value thread_index_ = nullptr;
  /// The author's grid, the block's first workgroup in it, and how many remain along x from there.
  Value total_ = nullptr;
  Value start_ = nullptr;
  Value left_ = nullptr;
};

}  // namespace

Value input_of(Builder& builder, Function& entry, std::string name, Input input) {
  const auto taken = std::ranges::find(entry.parameters, input, &Instruction::input);
  return taken != entry.parameters.end() ? *taken : builder.input(entry, std::move(name), input);
}

void wrap_entry(Module& module, const analysis::Facts& facts, const Shape& shape,
                const Paged& paged, Value unknown_one) {
  Wrapper(module, facts, shape, paged).run(unknown_one);
}

}  // namespace quire::passes
