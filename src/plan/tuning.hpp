// Choices that change a job's speed and never its answer. They are wishes: the rest of the plan
// grants as much of each as they can prove safe.
#pragma once

#include <optional>

#include "plan/job.hpp"

namespace quire::plan {

struct Tuning {
  /// The last takes a new plan when a word that an index depends on first changes.
  enum class Interior : std::uint8_t { never, across_pages, for_any_values, for_steady_values };

  /// Workgroups that a block runs side by side, and how many times over.
  u32 merge = 1;
  u32 repeats = 1;
  /// When to build a second shader, without range tests.
  Interior interior = Interior::across_pages;
  /// The largest element that a thread loads for all its repeats at once.
  u32 preload_bytes = 16;
};

/// For tests, which must reach every choice with jobs of any size.
struct Forced {
  std::optional<Tuning> tuning{};
  /// The most workgroups in a window of all that can stream; 0 to stream only what must.
  std::optional<u32> window_groups{};
  /// Whether no dispatch goes in slices, however long.
  bool whole_dispatches = false;
  /// Whether every job is tailored that could be, or none, however long they have run.
  std::optional<bool> tailored{};
  /// Without the tests of `checked`, which quire's own kernels do without by design.
  bool sanitized = false;
};

/// How many times over one pass fills the device with threads. 0 if they are counted there.
double fills_of(const Program& program, const Job& job, const Capabilities& device);

Tuning tune(const Program& program, const Job& job, const Capabilities& device);

}  // namespace quire::plan
