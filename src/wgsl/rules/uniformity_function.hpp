// Builds the graph of one function, by the specification's rules for statements and expressions.
#pragma once

#include "wgsl/rules/uniformity_summary.hpp"

namespace quire::wgsl::uniformity {

/// What the functions of a module share.
struct Context {
  const std::function<Severity(const ir::Instruction&)>& severity_at;
  /// By function id. Those of a function's callees are there before its graph is built.
  std::vector<Summary> summaries;
  /// By instruction id: the node of its value, which for a pointer is where it points.
  std::vector<Node> nodes;
  /// By instruction id: its place among its function's variables or loops.
  std::vector<u32> places;
};

struct FunctionGraph {
  Graph graph;
  /// Node `i + 1` stands for `given[i]`.
  std::vector<Given> given;
  /// In the order of the source.
  std::vector<std::pair<Demand, Node>> demands;
  Node result = no_node;
  /// By parameter, what it points to at the end.
  std::vector<Node> contents;
};

FunctionGraph graph_of(const ir::Function& function, Context& context);

}  // namespace quire::wgsl::uniformity
