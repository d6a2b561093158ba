#include "passes/bindings.hpp"

#include <algorithm>

namespace quire::passes {

namespace {

/// Also tells each array which words are its own.
const Type* job_type(ir::Types& types, const Shape& shape,
                     std::vector<Bindings::Resource>& resources) {
  static_assert(parameter::total == 0 && parameter::count == 3 && parameter::first == 4 &&
                parameter::blocks == 7 && parameter::row == 8);
  const Type* word = types.scalar(Scalar::u32);
  const Type* axes = types.vector(Scalar::u32, 3);
  std::vector<ir::Types::Field> fields{
      {"total", axes}, {"count", word}, {"first", axes}, {"blocks", word}, {"row", word}};
  std::size_t next_word = parameter::arrays;
  for (std::size_t r = 0; r < resources.size(); ++r) {
    if (resources[r].original->type->element->runtime_array() == nullptr) continue;
    const std::string& name = resources[r].original->name;
    const u32 runs = shape.resources[r].runs;
    resources[r].first_word = std::exchange(next_word, next_word + parameter::words_for(runs));
    fields.push_back({"length_" + name, word});
    fields.push_back({"offset_" + name, word});
    if (runs > 0) fields.push_back({"last_" + name, word});
    for (u32 run = 1; run < runs; ++run) {
      fields.push_back({fmt::format("start{}_{}", run, name), word});
      fields.push_back({fmt::format("offset{}_{}", run, name), word});
    }
  }
  return types.structure("Job", fields);
}

const Type* fault_type(ir::Types& types) {
  const Type* word = types.scalar(Scalar::u32);
  const Type* pair = types.vector(Scalar::u32, 2);
  return types.structure("Fault", {{"happened", types.atomic(word)},
                                   {"which", word},
                                   {"span", pair},
                                   {"index", pair},
                                   {"rest", pair}});
}

}  // namespace

Bindings declare_bindings(Module& module, const Shape& shape) {
  ir::Types& types = module.types();
  const std::vector<Slot> slots = slots_for(module, shape);
  Bindings bindings;
  for (Value original : std::exchange(module.bindings, {}))
    bindings.resources.push_back({original});

  for (const Slot& slot : slots) {
    const auto declare = [&](std::string name, const Type* type) {
      const Space space = slot.kind >= SlotKind::read ? Space::storage : Space::uniform;
      const auto access =
          slot.kind == SlotKind::read_write ? ir::Access::read_write : ir::Access::read;
      return Builder(module).binding(std::move(name), types.pointer(space, type, access));
    };
    if (slot.role == Slot::Role::parameters) {
      bindings.job = declare("job", job_type(types, shape, bindings.resources));
    } else if (slot.role == Slot::Role::indirect_count) {
      bindings.indirect_count = declare("total", types.vector(Scalar::u32, 3));
    } else if (slot.role == Slot::Role::fault) {
      bindings.fault = declare("fault", fault_type(types));
    } else {
      Bindings::Resource& resource = bindings.resources[slot.resource];
      const std::string& name = resource.original->name;
      const Type* type = resource.original->type->element;
      if (slot.role == Slot::Role::whole) {
        resource.whole = declare(name, type);
      } else {
        resource.pages.push_back(
            declare(fmt::format("{}_page{}", name, slot.page), type->runtime_array()));
      }
    }
  }
  return bindings;
}

Value Paged::load_parameter(Builder& builder, std::size_t word) const {
  const std::vector<Type::Member>& members = job->type->element->members;
  const auto found = std::ranges::find(members, 4 * word, &Type::Member::offset);
  return builder.load(builder.member(job, static_cast<u32>(found - members.begin())));
}

Value Paged::unknown_zero(Builder& builder) const {
  // A row of blocks is never that long.
  return builder.apply(Op::shift_right,
                       {load_parameter(builder, parameter::row), builder.word(31)});
}

}  // namespace quire::passes
