#include "wgsl/rules/uniformity_graph.hpp"

namespace quire::wgsl::uniformity {

Node Graph::add(Node first, Node second) {
  nodes_.push_back({first, second});
  return end() - 1;
}

void Graph::depend(Node node, Node on) {
  Links& links = nodes_[node];
  if (on == no_node || on == links.first || on == links.second) return;
  if (links.second == no_node) {
    links.second = on;
  } else {
    edges_.push_back({on, links.more});
    links.more = static_cast<u32>(edges_.size() - 1);
  }
}

Node Graph::either(Node a, Node b) {
  const auto covers = [&](Node node, Node other) {
    return node == other || nodes_[node].first == other || nodes_[node].second == other;
  };
  if (covers(a, b)) return a;
  return covers(b, a) ? b : add(a, b);
}

Node Graph::marked(Node node, Mark mark) {
  nodes_[node].mark = static_cast<u32>(marks_.size());
  marks_.push_back(mark);
  return node;
}

Node Graph::add_varying(Variation variation) { return marked(add(), {.variation = variation}); }

Node Graph::add_branch(const ir::Instruction& branch, Node control, Node condition) {
  return marked(add(control, condition), {.branch = &branch});
}

std::span<const Graph::Visit> Graph::visit_from(Node start) {
  visits_.clear();
  const auto reach = [&](Node node, const ir::Instruction* branch) {
    if (node == no_node || std::exchange(nodes_[node].last_search, search_) == search_) return;
    const ir::Instruction* own = marks_[nodes_[node].mark].branch;
    visits_.push_back({node, own != nullptr ? own : branch});
  };
  reach(start, nullptr);
  for (std::size_t i = 0; i < visits_.size(); ++i) {
    const auto [node, branch] = visits_[i];
    reach(nodes_[node].first, branch);
    reach(nodes_[node].second, branch);
    for (u32 edge = nodes_[node].more; edge != 0; edge = edges_[edge].next) {
      reach(edges_[edge].to, branch);
    }
  }
  return visits_;
}

Variation Graph::variation_of(Node node) const { return marks_[nodes_[node].mark].variation; }

}  // namespace quire::wgsl::uniformity
