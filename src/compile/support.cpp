#include "compile/support.hpp"

#include <algorithm>

namespace quire::compile {

using ir::Op;
using ir::Scalar;

namespace {

void check_workgroup(const wgsl::Lowered& kernel, const Capabilities& device) {
  const ir::Source& source = kernel.module.source();
  const EntryPoint& entry = kernel.entry_point;
  const auto [x, y, z] = entry.workgroup_size;
  const auto [most_x, most_y, most_z] = device.workgroup_size;
  if (x > most_x || y > most_y || z > most_z || u64{x} * y * z > device.workgroup_invocations) {
    source.fail(
        kernel.size_span,
        "a workgroup of {} x {} x {} is over the device's limit of {} x {} x {}, and {} in all", x,
        y, z, most_x, most_y, most_z, device.workgroup_invocations);
  }
  if (entry.workgroup_bytes > device.workgroup_bytes) {
    source.fail(kernel.module.entry->span,
                "'{}' uses {} bytes of workgroup memory, over the device's limit of {}", entry.name,
                entry.workgroup_bytes, device.workgroup_bytes);
  }
}

void check_handles(const ir::Module& module, std::span<const Resource> handles,
                   const Capabilities::Textures& device) {
  constexpr std::array sorts{"sampled textures", "storage textures", "samplers"};
  const std::array most{device.sampled, device.storage, device.samplers};
  std::array<u32, 3> counts{};
  for (std::size_t h = 0; h < handles.size(); ++h) {
    const HandleType& type = *handles[h].handle;
    const ir::Span span = module.handles[h]->span;
    if ((type.format != nullptr && (device.uses[index_of(*type.format)] & type.use) == 0) ||
        (type.dimension == Dimension::cube_array && !device.cube_arrays)) {
      module.source().fail(span, "the device has no {}", handles[h].type->name);
    }
    const auto sort = static_cast<std::size_t>(std::min(type.kind, HandleType::Kind::sampler));
    if (++counts[sort] > most[sort]) {
      module.source().fail(span, "'{}' uses more {} than the device's limit of {}",
                           module.entry->name, sorts[sort], most[sort]);
    }
  }
}

bool has_wide_atomic(const ir::Type& type) {
  if (!type.has_atomic || !(type.has(Scalar::i64) || type.has(Scalar::u64))) return false;
  if (type.is(ir::Type::Kind::atomic)) return true;
  return type.members.empty() ? has_wide_atomic(*type.element)
                              : std::ranges::any_of(type.members, [](const auto& member) {
                                  return has_wide_atomic(*member.type);
                                });
}

/// The name of a feature that the device lacks and a value needs, or nothing.
std::string_view missing_feature(const ir::Instruction& value, const Capabilities::Features& has) {
  const auto* input = std::get_if<ir::Input>(&value.detail);
  if (!has.subgroups && (ir::effect_of(value.op) == ir::Effect::subgroup ||
                         (input != nullptr && is_per_subgroup(*input)))) {
    return "subgroups";
  }
  if (value.type == nullptr) return {};
  if (!has.atomic64 && value.type->is_pointer() && has_wide_atomic(*value.type->element))
    return "atomic64";
  if (!has.f16 && value.type->has(Scalar::f16)) return "f16";
  if (!has.f64 && value.type->has(Scalar::f64)) return "f64";
  return !has.i64 && (value.type->has(Scalar::i64) || value.type->has(Scalar::u64)) ? "i64" : "";
}

bool lacks_wide_form(const ir::Instruction& call) {
  constexpr std::array on_bits{
      Op::count_leading_zeros, Op::count_trailing_zeros, Op::count_one_bits, Op::first_leading_bit,
      Op::first_trailing_bit,  Op::reverse_bits,         Op::extract_bits,   Op::insert_bits};
  // doubles.wgsl has the other functions that no device does.
  constexpr std::array on_reals{Op::acos,    Op::acosh, Op::asin, Op::asinh,   Op::atan,
                                Op::atan2,   Op::atanh, Op::cosh, Op::degrees, Op::frexp,
                                Op::radians, Op::sinh,  Op::tanh};
  if (!is_builtin(call.op) || call.type == nullptr) return false;
  const Scalar scalar = call.type->scalar;
  if (scalar == Scalar::f64) return std::ranges::count(on_reals, call.op) > 0;
  return (scalar == Scalar::i64 || scalar == Scalar::u64) &&
         std::ranges::count(on_bits, call.op) > 0;
}

}  // namespace

void check_support(const wgsl::Lowered& kernel, std::span<const Resource> handles,
                   const Capabilities& device) {
  const ir::Module& module = kernel.module;
  check_handles(module, handles, device.textures);
  check_workgroup(kernel, device);

  const auto check_value = [&](const ir::Instruction& value, ir::Span span) {
    if (const std::string_view feature = missing_feature(value, device.features); !feature.empty())
      module.source().fail(span, "this needs the feature '{}', which the device lacks", feature);
  };
  for (const ir::Function* function : ir::functions_of(module)) {
    for (ir::Value parameter : function->parameters) check_value(*parameter, parameter->span);
    ir::each_instruction(function->body, [&](const ir::Instruction& instruction) {
      check_value(instruction, instruction.span);
      for (ir::Value operand : instruction.operands) check_value(*operand, instruction.span);
      if (lacks_wide_form(instruction)) {
        module.source().fail(instruction.span,
                             "'{}' has no 64-bit form but for constants; convert to 32 bits first",
                             name_of(instruction.op));
      }
      if (device.dialect == Dialect::tint && instruction.is(Op::subgroup_barrier))
        module.source().fail(instruction.span, "a browser has no 'subgroupBarrier'");
    });
  }
}

}  // namespace quire::compile
