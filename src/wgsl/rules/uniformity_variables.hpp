// The node that each of a function's variables holds, at a point in the function.
//
// A table that was copied at each branch would cost variables times branches. So the table is a
// binary tree whose versions share what they agree on, and joining paths costs what they changed.
#pragma once

#include "wgsl/rules/uniformity_graph.hpp"

namespace quire::wgsl::uniformity {

class Variables {
 public:
  /// A version of the table, or of a subtree of it. At height 0 it is a `Node`.
  using Version = u32;

  /// A place where paths of control meet.
  struct Join {
    bool is_reached = false;
    Version merged = 0;
    Version latest = 0;
  };

  Variables(Graph& graph, u32 count);

  /// `no_node` if it has not been declared.
  [[nodiscard]] Node get(u32 variable) const;
  void set(u32 variable, Node node);

  Version save();
  void restore(Version version) { current_ = version; }

  /// The path that is being walked leads to `join`.
  void arrive(Join& join);
  /// Goes on from `join`, where each variable holds what it did on any of the paths.
  void resume(const Join& join) { current_ = join.merged; }

 private:
  using Halves = std::array<Version, 2>;

  Version add(Halves halves);
  Version with(Version version, u32 height, u32 variable, Node node);
  /// `merged` already has all that is in `known`.
  Version merge(Version merged, Version known, Version arriving, u32 height);

  Graph& graph_;
  u32 height_;
  /// Version 0 is empty at every height.
  std::vector<Halves> versions_{Halves{}};
  /// No saved version has a part in those from here on, so they are changed in place.
  Version first_unsaved_ = 1;
  Version current_ = 0;
};

}  // namespace quire::wgsl::uniformity
