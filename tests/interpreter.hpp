// Runs the bools and 32-bit integers of a module's IR for one invocation, to check analyses
// against. Whatever is loaded from outside its own scalars and vectors is arbitrary, unless a
// `World` tells it.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <random>

#include "ir/module.hpp"

namespace quire::test {

class Interpreter {
 public:
  using Lanes = std::array<i64, 4>;
  /// Called before each instruction is run.
  using Watch = std::function<void(const ir::Instruction&)>;

  /// The last two are by binding. `words` is for those that are made of 32-bit words, and
  /// read-only.
  struct World {
    std::map<ir::Input, Lanes> inputs;
    std::vector<u32> lengths{};
    std::vector<std::span<const u32>> words{};
  };

  Interpreter(const ir::Module& module, u32 seed)
      : module_(module), random_(seed), values_(module.instruction_count()) {}

  /// As any invocation of a workgroup.
  void run(const Watch& watch) {
    const auto [x, y, z] = module_.workgroup_size;
    const Lanes id{pick(x), pick(y), pick(z)};
    run({{{ir::Input::local_invocation_id, id},
          {ir::Input::local_invocation_index, {id[0] + x * (id[1] + y * id[2])}}}},
        watch);
  }

  void run(World world, const Watch& watch) {
    world_ = std::move(world);
    watch_ = watch;
    fuel_ = 3000;
    for (ir::Value input : module_.entry->parameters)
      values_[input->id] = world_.inputs[input->input()];
    for (ir::Value global : module_.globals())
      values_[global->id] = global->operands.empty() ? Lanes{} : lanes_of(global->operands[0]);
    walk(module_.entry->body);
  }

  [[nodiscard]] i64 lane_of(ir::Value value, u32 lane) const {
    if (value->type->is(ir::Type::Kind::scalar)) lane = 0;
    return value->is(ir::Op::constant) ? value->constant().scalars[lane].integer
                                       : values_[value->id][lane];
  }

 private:
  using Op = ir::Op;

  i64 pick(u32 count) { return static_cast<i64>(random_() % count); }

  i64 arbitrary() {
    const std::array<i64, 6> near{0, 0, 0, 16, i64{1} << 31, pick(u32_max)};
    return near[random_() % near.size()] + pick(12) - 3;
  }

  static i64 wrap(i64 number, ir::Scalar scalar) {
    if (scalar == ir::Scalar::boolean) return number != 0 ? 1 : 0;
    return scalar == ir::Scalar::i32 ? i64{static_cast<std::int32_t>(number)}
                                     : i64{static_cast<u32>(number)};
  }

  [[nodiscard]] Lanes lanes_of(ir::Value value) const {
    Lanes lanes{};
    for (u32 i = 0; value->type->is_plain() && i < value->type->count; ++i)
      lanes[i] = lane_of(value, i);
    return lanes;
  }

  /// The first lane that a pointer is to, or null if that is not kept.
  i64* place_of(ir::Value pointer) {
    ir::Value root = ir::root_of(pointer);
    if (root->type->space > ir::Space::private_ || !root->type->element->is_plain()) return nullptr;
    if (root->is(Op::parameter)) root = pointees_[root];
    const i64 lane = pointer->is_part() ? lane_of(pointer->operands[1], 0) : 0;
    return &values_[root->id].at(static_cast<std::size_t>(lane));
  }

  i64 load_from_world(ir::Value pointer, u32 lane) {
    const std::optional binding = ir::binding_of(pointer);
    if (!binding || *binding >= world_.words.size() || world_.words[*binding].empty())
      return arbitrary();
    u64 word = lane;
    for (; pointer->is_part(); pointer = pointer->operands[0]) {
      const i64 part =
          pointer->is(Op::member) ? pointer->index() : lane_of(pointer->operands[1], 0);
      word += pointer->operands[0]->type->element->offset_of(static_cast<u32>(part)) / 4;
    }
    return word < world_.words[*binding].size() ? world_.words[*binding][word] : 0;
  }

  /// Gives the jump that ended it, or `let` for none, or `discard` once the fuel is spent.
  Op walk(const ir::Block& block) {
    for (ir::Value one : block) {
      if (--fuel_ < 0) return Op::discard;
      watch_(*one);
      if (const Op jump = step(*one); jump != Op::let) return jump;
    }
    return Op::let;
  }

  Op step(const ir::Instruction& one) {
    const ir::Values& operands = one.operands;
    switch (one.op) {
      case Op::if_: return walk(one.blocks[lane_of(operands[0], 0) != 0 ? 0 : 1]);
      case Op::switch_: {
        const auto found = std::ranges::find_if(one.cases(), [&](const std::vector<i64>& values) {
          return std::ranges::count(values, lane_of(operands[0], 0)) > 0;
        });
        const Op jump = walk(one.blocks[static_cast<std::size_t>(found - one.cases().begin())]);
        return jump == Op::break_ ? Op::let : jump;
      }
      case Op::loop:
        while (--fuel_ > 0) {
          Op jump = walk(one.blocks[0]);
          if (jump == Op::let || jump == Op::continue_) jump = walk(one.blocks[1]);
          if (jump != Op::let) return jump == Op::break_ ? Op::let : jump;
        }
        return Op::discard;
      case Op::break_if: return lane_of(operands[0], 0) != 0 ? Op::break_ : Op::let;
      case Op::return_:
        if (!operands.empty()) returned_ = lanes_of(operands[0]);
        return one.op;
      case Op::break_:
      case Op::continue_: return one.op;
      case Op::call: return call(one);
      case Op::var: values_[one.id] = operands.empty() ? Lanes{} : lanes_of(operands[0]); break;
      case Op::store:
        if (i64* place = place_of(operands[0]))
          std::copy_n(lanes_of(operands[1]).begin(), operands[1]->type->count, place);
        break;
      default:
        for (u32 i = 0; one.type != nullptr && one.type->is_plain() && i < one.type->count; ++i)
          values_[one.id][i] = wrap(compute(one, i), one.type->scalar);
    }
    return Op::let;
  }

  Op call(const ir::Instruction& one) {
    for (std::size_t i = 0; i < one.operands.size(); ++i) {
      ir::Value given = one.operands[i];
      ir::Value parameter = one.callee().parameters[i];
      values_[parameter->id] = lanes_of(given);
      pointees_[parameter] = given->is(Op::parameter) ? pointees_[given] : given;
    }
    const Op jump = walk(one.callee().body);
    values_[one.id] = returned_;
    return jump == Op::discard ? jump : Op::let;
  }

  i64 compute(const ir::Instruction& one, u32 lane) {
    const ir::Values& operands = one.operands;
    switch (one.op) {
      case Op::load: {
        const i64* place = place_of(operands[0]);
        return place != nullptr ? place[lane] : load_from_world(operands[0], lane);
      }
      case Op::array_length: return world_.lengths.at(ir::binding_of(operands[0]).value());
      case Op::dot: {
        u32 sum = 0;
        for (u32 i = 0; i < operands[0]->type->count; ++i)
          sum += static_cast<u32>(
              operate(Op::multiply, lane_of(operands[0], i), lane_of(operands[1], i), 0));
        return sum;
      }
      case Op::swizzle: return lane_of(operands[0], one.lanes()[lane]);
      case Op::element: return lane_of(operands[0], static_cast<u32>(lane_of(operands[1], 0)));
      case Op::construct:
        for (ir::Value part : operands) {
          if (lane < part->type->count) return lane_of(part, lane);
          lane -= part->type->count;
        }
        return lane_of(operands[0], 0);
      case Op::all:
      case Op::any: {
        const i64 set = std::ranges::count(lanes_of(operands[0]), 1);
        return one.is(Op::all) ? i64{set == operands[0]->type->count} : set;
      }
      default: {
        Lanes given{};
        for (std::size_t i = 0; i < operands.size(); ++i) given[i] = lane_of(operands[i], lane);
        return operate(one.op, given[0], given[1], given[2]);
      }
    }
  }

  /// What a device leaves undefined is arbitrary.
  i64 operate(Op op, i64 a, i64 b, i64 c) {
    const bool divides = b != 0 && (b != -1 || a != INT32_MIN);
    const auto bits = static_cast<u32>(a);
    switch (op) {
      case Op::let:
      case Op::convert:
      case Op::bitcast: return a;
      case Op::negate: return -a;
      case Op::logical_not: return 1 - a;
      case Op::complement: return ~a;
      case Op::add: return a + b;
      case Op::subtract: return a - b;
      case Op::multiply: return bits * static_cast<u32>(b);
      case Op::divide: return divides ? a / b : arbitrary();
      case Op::remainder: return divides ? a % b : arbitrary();
      case Op::bit_and: return a & b;
      case Op::bit_or: return a | b;
      case Op::bit_xor: return a ^ b;
      case Op::shift_left: return b < 32 ? i64{bits << b} : arbitrary();
      case Op::shift_right: return b < 32 ? a >> b : arbitrary();
      case Op::equal: return i64{a == b};
      case Op::not_equal: return i64{a != b};
      case Op::less: return i64{a < b};
      case Op::less_equal: return i64{a <= b};
      case Op::greater: return i64{a > b};
      case Op::greater_equal: return i64{a >= b};
      case Op::abs: return std::abs(a);
      case Op::min: return std::min(a, b);
      case Op::max: return std::max(a, b);
      case Op::clamp: return std::min(std::max(a, b), c);
      case Op::select: return c != 0 ? b : a;
      case Op::count_one_bits: return std::popcount(bits);
      case Op::count_leading_zeros: return std::countl_zero(bits);
      case Op::count_trailing_zeros: return std::countr_zero(bits);
      case Op::first_trailing_bit: return bits == 0 ? -1 : std::countr_zero(bits);
      case Op::first_leading_bit: return 31 - std::countl_zero(a < 0 ? ~bits : bits);
      default: fail(Error::Kind::internal, "the interpreter lacks '{}'", name_of(op));
    }
  }

  const ir::Module& module_;
  std::mt19937 random_;
  /// By id. That of a `var` is what it holds.
  std::vector<Lanes> values_;
  std::unordered_map<ir::Value, ir::Value> pointees_;
  Lanes returned_{};
  World world_;
  Watch watch_;
  int fuel_ = 0;
};

}  // namespace quire::test
