// From a trace of the kernel to the facts about its indices.

#include <map>
#include <set>

#include "analysis/ranges/linear.hpp"
#include "analysis/ranges/trace.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// Tracing writes calls out, so it needs a bound to stay linear in the source.
constexpr u64 least_trace_budget = u64{1} << 18;
constexpr u64 trace_budget_an_instruction = 32;
constexpr std::size_t most_additions = 16;
constexpr std::size_t most_guards = 64;

u32 resource_of(const Trace::Element& element) {
  return ir::binding_of(element.instruction->operands[0]).value();
}

/// For a kernel that could not be traced.
Trace unknown_indices(Functions functions, Terms& terms) {
  Trace all;
  const TermId anything = terms.unknown();
  for (const ir::Function* function : functions) {
    ir::each_instruction(function->body, [&](const ir::Instruction& one) {
      if (is_runtime_element(one)) all.elements.push_back({&one, anything, 0});
    });
  }
  return all;
}

void find_linear(const Trace& traced, std::span<const std::optional<Linear>> forms, u32 width,
                 Facts& facts) {
  for (const Trace::Element& element : traced.elements) {
    ResourceFacts& resource = facts.resources[resource_of(element)];
    const std::optional<Linear>& form = forms[element.index];
    const bool is_first = !std::exchange(resource.indexed, true);
    resource.linear = !form || form->per_group < 0 ? std::nullopt
                      : is_first                   ? form
                      : resource.linear            ? hull(*resource.linear, *form, width)
                                                   : std::nullopt;
  }
}

/// The usual `if i >= arrayLength(&a) { return; }` keeps the compiler from overlapping the loads of
/// one repeat with the next, so the interior does without it.
void find_length_tests(const Trace& traced, const Terms& terms,
                       std::span<const std::optional<Linear>> forms, Facts& facts) {
  std::set<u32> at_times_another_test;
  for (const auto& [test, sides] : traced.tests) {
    const bool length_is_last = test->is(Op::less) || test->is(Op::greater_equal);
    const std::optional<Linear>& index = forms[sides[length_is_last ? 0 : 1]];
    const Term& length = terms[sides[length_is_last ? 1 : 0]];
    if (length.kind == Term::Kind::length && index && index->per_group > 0) {
      facts.length_tests.push_back(
          {length.number, *index, test->id, test->is(Op::less) || test->is(Op::greater)});
    } else {
      at_times_another_test.insert(test->id);
    }
  }
  std::erase_if(facts.length_tests, [&](const LengthTest& test) {
    return at_times_another_test.contains(test.instruction);
  });
}

std::vector<Access> accesses_in(const Trace& traced, const Facts& facts, Paths& paths, u64 budget) {
  std::vector<Access> accesses;
  std::set<std::tuple<u32, TermId, PathId, bool>> seen;
  for (const Trace::Element& element : traced.elements) {
    const u32 resource = resource_of(element);
    const bool is_signed = element.instruction->operands[1]->type->scalar == ir::Scalar::i32;
    // A linear index may be loaded from ahead of its conditions.
    const PathId path =
        facts.resources[resource].linear || paths.work() > budget ? 0 : element.path;
    if (!seen.emplace(resource, element.index, path, is_signed).second) continue;
    const TermId index = paths.narrow(element.index, path);
    accesses.push_back(
        {resource, index, paths.condition_of(path), is_signed, element.instruction->span});
  }
  return accesses;
}

std::vector<Access> linear_guards_in(const Trace& traced, const Facts& facts, Paths& paths) {
  std::vector<Access> guards;
  std::set<std::pair<u32, PathId>> seen;
  for (const Trace::Element& element : traced.elements) {
    const u32 resource = resource_of(element);
    const PathId path = guards.size() < most_guards ? element.path : 0;
    if (facts.resources[resource].linear && seen.emplace(resource, path).second)
      guards.push_back({resource, Terms::nothing, paths.condition_of(path)});
  }
  return guards;
}

std::vector<Access> additions_in(const Trace& traced, const Facts& facts, Terms& terms,
                                 Paths& paths) {
  std::vector<Access> additions;
  for (const auto& [instruction, index, amount, path] : traced.additions) {
    const std::optional resource = ir::binding_of(instruction->operands[0]);
    // There an invocation hands in its workgroup's sums, whatever its own id.
    if ((resource && facts.cooperates) || additions.size() == most_additions) continue;
    const TermId counts = terms.apply(Op::not_equal, amount, terms.constant(0));
    additions.push_back({index != Terms::nothing ? resource.value() : no_resource, index,
                         terms.apply(Op::bit_and, paths.condition_of(path), counts), false,
                         instruction->span});
  }
  return additions;
}

}  // namespace

void find_indices(const ir::Module& module, Functions functions, Facts& facts) {
  const u64 budget = least_trace_budget + trace_budget_an_instruction * module.instruction_count();
  Terms terms;
  Paths paths(terms);
  std::optional traced = trace(module, functions, facts, terms, paths, budget);
  if (!traced) traced = unknown_indices(functions, terms);

  const u32 width = module.workgroup_size[0];
  const std::vector forms = linear_forms(terms, width);
  find_linear(*traced, forms, width, facts);
  find_length_tests(*traced, terms, forms, facts);
  facts.ranges = terms.ranges_of(accesses_in(*traced, facts, paths, 2 * budget));
  facts.linear_guards = terms.ranges_of(linear_guards_in(*traced, facts, paths));
  if (!traced->additions.empty())
    facts.additions = terms.ranges_of(additions_in(*traced, facts, terms, paths));
}

}  // namespace quire::analysis
