// Each function becomes a graph of what depends on what. A demand for uniformity that reaches a
// varying value fails; one that reaches what the function is given is passed on to its callers.
#include "wgsl/rules/uniformity.hpp"

#include <algorithm>

#include "wgsl/rules/uniformity_function.hpp"
#include "wgsl/rules/uniformity_message.hpp"

namespace quire::wgsl {

namespace uniformity {

namespace {

/// Barriers rank above other errors, so that one that is let off never hides a barrier.
constexpr u32 barrier_rank = static_cast<u32>(Severity::error) + 1;

u32 rank_of(const Demand& demand) {
  return ir::effect_of(demand.builtin->op) == ir::Effect::barrier
             ? barrier_rank
             : static_cast<u32>(demand.severity);
}

/// By function id: those that lead to a builtin that invocations call together, and their callees.
std::vector<bool> functions_that_matter(const ir::Module& module,
                                        std::span<ir::Function* const> functions) {
  std::vector<bool> matters(module.function_count());
  std::vector<std::pair<u32, u32>> calls;
  for (const ir::Function* function : functions) {
    ir::each_instruction(function->body, [&](const ir::Instruction& instruction) {
      const bool is_call = instruction.is(ir::Op::call);
      if (is_call) calls.emplace_back(function->id, instruction.callee().id);
      if (is_call ? matters[instruction.callee().id]
                  : ir::effect_of(instruction.op) >= ir::Effect::barrier) {
        matters[function->id] = true;
      }
    });
  }
  std::ranges::reverse(calls);
  for (const auto& [caller, callee] : calls) {
    if (matters[caller]) matters[callee] = true;
  }
  return matters;
}

const Given* given_as(const FunctionGraph& function, Node node) {
  return node <= function.given.size() ? &function.given[node - 1] : nullptr;
}

/// Adds what the demands of one rank need of callers, unless one of them fails.
std::optional<Failure> trace_demands(FunctionGraph& function, u32 rank,
                                     std::vector<Summary::Need>& needs) {
  const std::size_t needs_before = needs.size();
  for (auto [demand, start] : function.demands) {
    if (rank_of(demand) != rank) continue;
    for (const auto [node, branch] : function.graph.visit_from(start)) {
      demand.branch = branch;
      if (const Variation variation = function.graph.variation_of(node); variation.source) {
        needs.resize(needs_before);
        return Failure{demand, variation};
      }
      if (const Given* given = given_as(function, node)) needs.push_back({*given, demand});
    }
  }
  return std::nullopt;
}

Summary::Output trace_output(FunctionGraph& function, Node start) {
  Summary::Output output;
  function.graph.begin_search();
  for (const Graph::Visit& visit : function.graph.visit_from(start)) {
    if (const ir::Instruction* source = function.graph.variation_of(visit.node).source) {
      return {source};
    }
    if (const Given* given = given_as(function, visit.node)) output.depends_on.push_back(*given);
  }
  return output;
}

Summary summarize(const ir::Function& function, Context& context, std::vector<NonUniform>& found) {
  FunctionGraph graph = graph_of(function, context);
  Summary summary;
  std::optional<Severity> reported;
  // The ranks share a search, so that each thing given is needed for the gravest reason alone.
  graph.graph.begin_search();
  for (u32 rank = barrier_rank; rank > static_cast<u32>(Severity::off); --rank) {
    const std::optional failure = trace_demands(graph, rank, summary.needs);
    if (!failure) continue;
    const Demand& demand = failure->demand;
    if (std::exchange(reported, demand.severity) != demand.severity) {
      found.push_back(
          {explain(*failure), demand.severity, ir::effect_of(demand.builtin->op), &function});
    }
    graph.graph.begin_search();
  }
  summary.result = trace_output(graph, graph.result);
  for (const Node node : graph.contents) summary.contents.push_back(trace_output(graph, node));
  return summary;
}

}  // namespace

}  // namespace uniformity

std::vector<NonUniform> find_non_uniform_calls(
    const ir::Module& module, std::span<ir::Function* const> functions,
    const std::function<Severity(const ir::Instruction&)>& severity_at) {
  const std::vector<bool> matters = uniformity::functions_that_matter(module, functions);
  if (std::ranges::count(matters, true) == 0) return {};

  uniformity::Context context{severity_at,
                              std::vector<uniformity::Summary>(module.function_count()),
                              std::vector<uniformity::Node>(module.instruction_count()),
                              std::vector<u32>(module.instruction_count())};
  std::vector<NonUniform> found;
  for (const ir::Function* function : functions) {
    if (!matters[function->id]) continue;
    context.summaries[function->id] = uniformity::summarize(*function, context, found);
  }
  return found;
}

}  // namespace quire::wgsl
