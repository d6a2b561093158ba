#include "write/spirv/writer.hpp"

#include <utility>

#include "ir/limits.hpp"
#include "write/spirv/instructions.hpp"

namespace quire::write {

namespace spir {

using ir::Instruction;
using ir::Op;

namespace {

// SPIR-V lets 1023 constructs nest.
static_assert(ir::limit::chain + 2 * ir::limit::nesting < 1023);

/// Whether invocations may pass data to each other through plain accesses to storage.
bool orders_storage(std::span<ir::Function* const> functions) {
  bool found = false;
  for (const ir::Function* function : functions) {
    ir::each_instruction(function->body, [&](const Instruction& instruction) {
      found |= instruction.is(Op::storage_barrier) || instruction.is(Op::texture_barrier) ||
               instruction.is(Op::subgroup_barrier);
    });
  }
  return found;
}

class ModuleWriter {
 public:
  ModuleWriter(const ir::Module& module, const Capabilities::Floats& floats)
      : module_(module),
        floats_(floats),
        functions_(ir::functions_of(module)),
        declarations_(binary_, module.types(), orders_storage(functions_)),
        instructions_(module, binary_, declarations_, /*marks_floats=*/!floats.fast_math_modes),
        code_(instructions_.code) {}

  Words write() {
    for (const ir::Function* function : functions_) write_function(*function);
    const Id entry = instructions_.id_of(*module_.entry);
    const Words start =
        joined({word(spv::ExecutionModel::GLCompute), entry}, words_of("quire_main"));
    binary_.entry.add(spv::Op::OpEntryPoint, joined(start, declarations_.variables()));
    const auto [x, y, z] = module_.workgroup_size;
    binary_.entry.add(spv::Op::OpExecutionMode,
                      {entry, word(spv::ExecutionMode::LocalSize), x, y, z});
    constexpr std::array reals{ir::Scalar::f16, ir::Scalar::f32, ir::Scalar::f64};
    for (std::size_t i = 0; i < reals.size(); ++i) {
      const ir::Type* real = module_.types().scalar(reals[i]);
      if (declarations_.has_declared(real)) make_strict(entry, real, floats_.keep_special[i]);
    }
    return binary_.finish();
  }

 private:
  /// A block that jumps lead to, and whether any has been written.
  struct Target {
    Id label = 0;
    bool is_reached = false;
  };

  /// Where the jumps in a block go.
  struct Surroundings {
    Target* of_break = nullptr;
    Target* of_continue = nullptr;
    /// Where a `break_if` goes when it does not break.
    Id loop_header = 0;
  };

  void make_strict(Id entry, const ir::Type* real, bool keeps_special) {
    using Mode = spv::FPFastMathModeMask;
    if (floats_.fast_math_modes) {
      binary_.require(spv::Capability::FloatControls2);
      const Mode allowed = keeps_special ? Mode::MaskNone : Mode::NotNaN | Mode::NotInf | Mode::NSZ;
      binary_.entry.add(spv::Op::OpExecutionModeId,
                        {entry, word(spv::ExecutionMode::FPFastMathDefault),
                         declarations_.type(real), declarations_.number(word(allowed))});
    } else if (keeps_special) {
      binary_.require(spv::Capability::SignedZeroInfNanPreserve);
      binary_.entry.add(spv::Op::OpExecutionMode,
                        {entry, word(spv::ExecutionMode::SignedZeroInfNanPreserve),
                         static_cast<u32>(8 * real->bytes)});
    }
  }

  void write_function(const ir::Function& function) {
    Words signature{declarations_.type(function.result)};
    Section parameters;
    for (ir::Value parameter : function.parameters) {
      if (&function == module_.entry) {
        instructions_.load_input(*parameter);
        continue;
      }
      signature.push_back(declarations_.type(parameter->type));
      parameters.add(spv::Op::OpFunctionParameter,
                     {signature.back(), instructions_.declare(*parameter)});
    }
    if (write_block(function.body, {})) code_.add(spv::Op::OpReturn);

    const Id id = instructions_.id_of(function);
    binary_.name(id, function.name);
    Section& out = binary_.functions;
    out.add(spv::Op::OpFunction, {signature[0], id, word(spv::FunctionControlMask::MaskNone),
                                  binary_.type(spv::Op::OpTypeFunction, signature)});
    out.add(parameters);
    out.add(spv::Op::OpLabel, {binary_.new_id()});
    out.add(std::exchange(instructions_.variables, {}));
    out.add(std::exchange(code_, {}));
    out.add(spv::Op::OpFunctionEnd);
  }

  void start(Id label) { code_.add(spv::Op::OpLabel, {label}); }

  void jump_to(Target& target) {
    target.is_reached = true;
    code_.add(spv::Op::OpBranch, {target.label});
  }

  /// Those that give a bool say whether control reaches their end. What follows one that it does
  /// not reach is left out.
  bool write_block(const ir::Block& block, const Surroundings& around) {
    for (const Instruction* instruction : block) {
      if (is_jump(instruction->op)) return write_jump(*instruction, around);
      if (instruction->blocks.empty()) {
        instructions_.write(*instruction);
      } else if (!write_construct(*instruction, around)) {
        return false;
      }
    }
    return true;
  }

  bool write_construct(const Instruction& construct, Surroundings around) {
    Target end{binary_.new_id()};
    if (construct.is(Op::loop)) {
      write_loop(construct, end);
    } else {
      if (construct.is(Op::switch_)) around.of_break = &end;
      const Words labels = write_choice(construct, end);
      for (std::size_t i = 0; i < labels.size(); ++i) {
        start(labels[i]);
        if (write_block(construct.blocks[i], around)) jump_to(end);
      }
    }
    start(end.label);
    if (!end.is_reached) code_.add(spv::Op::OpUnreachable);
    return end.is_reached;
  }

  /// The start of an `if_` or a `switch_`. It gives the labels of the blocks that are to follow.
  /// This and `write_jump` are kept out of the recursion, whose frames must be small.
  [[gnu::noinline]] Words write_choice(const Instruction& choice, Target& end) {
    Words labels(choice.blocks.size());
    const bool lacks_else = choice.is(Op::if_) && choice.blocks[1].empty();
    if (lacks_else) labels.pop_back();
    for (Id& label : labels) label = binary_.new_id();
    end.is_reached = lacks_else;

    const Instruction& selector = *choice.operands[0];
    Words operands{instructions_.id_of(selector)};
    code_.add(spv::Op::OpSelectionMerge, {end.label, word(spv::SelectionControlMask::MaskNone)});
    if (choice.is(Op::if_)) {
      code_.add(spv::Op::OpBranchConditional,
                {operands[0], labels[0], lacks_else ? end.label : labels[1]});
      return labels;
    }
    operands.push_back(labels.back());
    for (std::size_t clause = 0; clause < choice.cases().size(); ++clause) {
      for (const i64 value : choice.cases()[clause]) {
        operands = joined(std::move(operands), literal(*selector.type, {value}));
        operands.push_back(labels[clause]);
      }
    }
    code_.add(spv::Op::OpSwitch, operands);
    return labels;
  }

  void write_loop(const Instruction& loop, Target& end) {
    Target header{binary_.new_id()};
    Target body{binary_.new_id()};
    Target continuing{binary_.new_id()};
    const Surroundings inside{&end, &continuing, header.label};
    jump_to(header);
    start(header.label);
    code_.add(spv::Op::OpLoopMerge,
              {end.label, continuing.label, word(spv::LoopControlMask::MaskNone)});
    jump_to(body);
    start(body.label);
    if (write_block(loop.blocks[0], inside)) jump_to(continuing);
    start(continuing.label);
    // A loop has its jump back even if that is never reached.
    if (!continuing.is_reached || write_block(loop.blocks[1], inside)) jump_to(header);
  }

  [[gnu::noinline]] bool write_jump(const Instruction& jump, const Surroundings& around) {
    if (jump.is(Op::break_if)) {
      around.of_break->is_reached = true;
      code_.add(spv::Op::OpBranchConditional, {instructions_.id_of(*jump.operands[0]),
                                               around.of_break->label, around.loop_header});
    } else if (!jump.is(Op::return_)) {
      jump_to(jump.is(Op::break_) ? *around.of_break : *around.of_continue);
    } else if (jump.operands.empty()) {
      code_.add(spv::Op::OpReturn);
    } else {
      code_.add(spv::Op::OpReturnValue, {instructions_.id_of(*jump.operands[0])});
    }
    return false;
  }

  const ir::Module& module_;
  const Capabilities::Floats& floats_;
  std::vector<ir::Function*> functions_;
  Binary binary_;
  Declarations declarations_;
  Instructions instructions_;
  Section& code_;
};

}  // namespace

}  // namespace spir

std::vector<u32> spirv(const ir::Module& module, const Capabilities& device) {
  return spir::ModuleWriter(module, device.floats).write();
}

}  // namespace quire::write
