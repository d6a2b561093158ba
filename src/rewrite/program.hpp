// The driver of the passes: from the author's source to a shader for each shape of job.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <quire/reflection.hpp>

#include "rewrite/facts.hpp"
#include "rewrite/shape.hpp"
#include "syntax/printer.hpp"

namespace quire::rewrite {

struct Entry;

class Program {
 public:
  /// `entry` may be empty where the source has one compute entry point.
  Program(std::shared_ptr<const syntax::Source> source, const std::string& entry,
          const std::map<std::string, double>& overrides, const Capabilities& device);

  [[nodiscard]] const syntax::Source& source() const { return *module_.source; }
  [[nodiscard]] const Reflection& reflection() const { return reflection_; }
  [[nodiscard]] const EntryPoint& entry_point() const { return entry_point_; }
  /// Those that the entry point uses, in (group, binding) order. Facts and shapes follow it.
  [[nodiscard]] const std::vector<Resource>& resources() const { return resources_; }
  [[nodiscard]] const Facts& facts() const { return facts_; }

  /// The whole source with no more changed than the dialect needs. The device must validate this
  /// once, since a shader lacks what the entry point does not use, and its calls convert types.
  [[nodiscard]] const syntax::Printed& portable() const { return portable_; }

  [[nodiscard]] std::vector<Slot> slots(const Shape& shape) const;
  /// Its entry point is `quire_main`.
  [[nodiscard]] syntax::Printed shader(const Shape& shape) const;

 private:
  void choose_entry(const std::string& name);
  void check_entry(const Capabilities& device) const;
  void keep_only_entry(syntax::Span function, const std::vector<syntax::Span>& resources);

  Dialect dialect_;
  syntax::Module module_;
  Reflection reflection_;
  EntryPoint entry_point_;
  std::vector<Resource> resources_;
  syntax::Printed portable_;
  std::shared_ptr<Entry> entry_;
  Facts facts_;
};

}  // namespace quire::rewrite
