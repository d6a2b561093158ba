// From the author's text to IR. Nothing after this sees syntax.
#pragma once

#include <map>

#include <quire/reflection.hpp>

#include "ir/module.hpp"

namespace quire::wgsl {

struct Options {
  /// It may be empty where the source has one compute entry point.
  std::string entry{};
  /// By name or by id.
  std::map<std::string, double> overrides{};
  /// Exactly the specification's WGSL: no extension of ours, and no fault let off with a warning.
  bool strict = false;
  /// For a device whose compiler refuses a barrier that is not provably uniform.
  bool needs_uniformity = false;
  /// Then nothing is evaluated that the author's code would have skipped.
  bool is_for_sanitizer = false;
};

struct Warning {
  /// A kernel is warned of each cause once.
  std::string cause;
  /// With its place in the source.
  std::string text;
};

struct Lowered {
  ir::Module module;
  Reflection reflection;
  EntryPoint entry_point;
  /// Of its @workgroup_size.
  ir::Span size_span;
  std::vector<Warning> warnings;
  /// False if one that is not provably so has been let off.
  bool has_uniform_barriers;
};

/// Checks the whole source, and throws at the first fault.
Lowered lower(std::shared_ptr<const ir::Source> source, const Options& options);

/// As `lower` checks it, but for no entry point and with no override given.
Reflection reflect(std::shared_ptr<const ir::Source> source);

}  // namespace quire::wgsl
