// A kernel on a device: its program, and what has been built from it and learnt about it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "plan/steps.hpp"
#include "runtime/engine/queue.hpp"
#include "runtime/job/habit.hpp"
#include "runtime/job/speed.hpp"

namespace quire::runtime {

struct Prepared;

/// A pipeline that has been asked for. It is empty until the device's compiler has done.
using Build = std::shared_ptr<std::optional<backend::Compiled>>;

inline bool has_failed(const Build& build) { return build->has_value() && !(*build)->pipeline; }

class Pipelines {
 public:
  enum class Author : std::uint8_t { user, quire };

  Pipelines(compile::Program program, Author author)
      : program_(std::move(program)), author_(author) {}

  [[nodiscard]] const compile::Program& program() const { return program_; }
  [[nodiscard]] Author author() const { return author_; }

  /// What a job runs in its place, if it is to be sanitized. It is compiled when first needed.
  const std::shared_ptr<Pipelines>& sanitized();

  /// Starts one, unless that was done before and has not failed.
  Build build(Context& context, const passes::Shape& shape);
  /// About the time of one more shader. It is too much to repay once many have sizes.
  [[nodiscard]] Seconds tailoring_cost() const;

  /// Gives the call in hand the warnings that hold for any job.
  void warn_of_source(Context& context);
  /// Gives the call in hand those warnings whose causes are new.
  void warn(Context& context, const std::vector<plan::Warning>& warnings);

  /// Jobs that were planned before, by all that decides a plan.
  std::unordered_map<std::string, std::shared_ptr<Prepared>> prepared;
  /// By all that decides a plan, but for where the memory is.
  std::unordered_map<std::string, std::shared_ptr<Habit>> habits;
  /// How many dispatches its last long call found that it could keep ahead of the device.
  std::optional<u64> lead;
  Speed speed;
  plan::Forced forced;

 private:
  compile::Program program_;
  Author author_;
  std::map<passes::Shape, Build> builds_;
  std::size_t with_sizes_ = 0;
  std::shared_ptr<Seconds> slowest_compile_ = std::make_shared<Seconds>();
  std::shared_ptr<Pipelines> sanitized_;
  /// Shared with that.
  std::shared_ptr<std::set<std::string>> warned_ = std::make_shared<std::set<std::string>>();
};

}  // namespace quire::runtime
