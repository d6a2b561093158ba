// The elements that some of a job's workgroups can touch.
#pragma once

#include "plan/home.hpp"

namespace quire::plan {

using analysis::Box;
using analysis::Interval;
using analysis::IntervalSet;

/// Thrown by a plan that would fail or be slow, but might not if it knew what is in some columns.
/// Plan again, with `Request::summaries`.
struct SummariesWanted : std::exception {
  SummariesWanted(Job planned, std::vector<u32> wanted)
      : job(std::move(planned)), columns(std::move(wanted)) {}

  Job job;
  std::vector<u32> columns;
};

/// A word of a `uniform` that a plan depends on.
struct Assumption {
  u32 operand;
  u64 offset;
  u32 word;

  [[nodiscard]] bool holds_for(const Request& request) const;
};

class Reach {
 public:
  /// Of the words of uniforms. Those that are steady seldom call for a new plan.
  enum class Values : std::uint8_t { none, steady, all };

  struct Touch {
    /// Those that are in range, with those of the resources that are the same memory.
    IntervalSet elements{};
    /// Whether its own accesses need no range test.
    bool stays_in_range = true;
  };

  Reach(const Program& program, const Job& job, const std::vector<Home>& homes);

  /// Until this is called a uniform may hold anything, so that one plan serves all its values.
  void look_at_values(Values which = Values::all);
  [[nodiscard]] const std::vector<Assumption>& assumptions() const { return assumptions_; }
  /// Throws `SummariesWanted`, unless there is nothing more to learn.
  void ask_for_summaries() const;

  /// By resource. It lasts until the next call.
  const std::vector<Touch>& at(const Box& box);

  /// Names the access that reaches the most of an array from some workgroups.
  std::string widest_access(u32 resource, const Box& workgroups);

 private:
  [[nodiscard]] bool is_looked_at(const analysis::Column& column) const;
  [[nodiscard]] IntervalSet contents(u32 column, Interval elements) const;
  [[nodiscard]] Interval in_range_for(const analysis::Access& access) const;
  [[nodiscard]] bool is_reached(const analysis::Access& access) const;
  void move_to(const Box& box, Interval threads = analysis::any_word);
  void add_accesses(const Box& box, Interval threads, u32& splits);
  void apply_linear(const Box& box);

  const Program& program_;
  const Job& job_;
  const std::vector<Home>& homes_;
  Values looked_at_ = Values::none;
  std::vector<Assumption> assumptions_;
  std::optional<analysis::Evaluation> evaluation_;
  std::optional<Box> box_;
  std::vector<Touch> touches_;
};

/// A workgroup that is likely to be like most.
Box middle_of(const Box& box);

/// How many runs of each array a dispatch may bind, which bounds its parameters.
std::size_t most_runs(const Program& program);
/// How many a shader is made to take, for so many. New sizes then seldom need a new one.
u32 runs_for(std::size_t needed, const Program& program);

}  // namespace quire::plan
