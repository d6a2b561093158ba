// What depends on what in one function. A node is a value or a point of control, and is uniform if
// all that it reaches is.
#pragma once

#include <vector>

#include "ir/module.hpp"

namespace quire::wgsl::uniformity {

using Node = u32;
/// It depends on nothing.
inline constexpr Node no_node = 0;

/// Why a value may differ between invocations.
struct Variation {
  /// An input of the entry point, a load, or a call of a builtin. Null if it may not.
  const ir::Instruction* source = nullptr;
  /// If that is in another function, the call that brings its value here.
  const ir::Instruction* call = nullptr;
};

class Graph {
 public:
  /// Both arguments are what the new node depends on.
  Node add(Node first = no_node, Node second = no_node);
  void depend(Node node, Node on);
  /// For a value that is one of two. It is a new node only if neither already stands for both.
  Node either(Node a, Node b);
  Node add_varying(Variation variation);
  /// For control inside an `if_` or a `switch_`, or after a `break_if`.
  Node add_branch(const ir::Instruction& branch, Node control, Node condition);
  /// Each node that is added from now on is at least this.
  [[nodiscard]] Node end() const { return static_cast<Node>(nodes_.size()); }

  struct Visit {
    Node node;
    /// The last on the way there, if any.
    const ir::Instruction* branch;
  };
  /// Makes every node unvisited.
  void begin_search() { ++search_; }
  /// The unvisited nodes that `start` reaches, nearest first. They last until the next call.
  std::span<const Visit> visit_from(Node start);
  [[nodiscard]] Variation variation_of(Node node) const;

 private:
  /// The first two dependencies are in the node, and the rest are a list in `edges_`.
  struct Links {
    Node first = no_node;
    Node second = no_node;
    u32 more = 0;
    u32 mark = 0;
    u32 last_search = 0;
  };
  struct Edge {
    Node to = no_node;
    u32 next = 0;
  };
  /// What a few nodes have, for messages.
  struct Mark {
    Variation variation{};
    const ir::Instruction* branch = nullptr;
  };

  Node marked(Node node, Mark mark);

  // In each, index 0 stands for none.
  std::vector<Links> nodes_{Links{}};
  std::vector<Edge> edges_{Edge{}};
  std::vector<Mark> marks_{Mark{}};
  std::vector<Visit> visits_;
  u32 search_ = 0;
};

}  // namespace quire::wgsl::uniformity
