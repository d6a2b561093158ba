// A kernel, from the author's source to a shader for each shape of job.
#pragma once

#include <quire/kernel.hpp>

#include "passes/driver.hpp"
#include "wgsl/lower.hpp"

namespace quire::compile {

class Program {
 public:
  /// `observer` sees the module as it is lowered, and after each pass.
  Program(std::string_view source, const CompileOptions& options, const Capabilities& device,
          passes::Observer observer = {}, bool sanitize = false);

  /// The same kernel, compiled again to report what the sanitizer finds.
  [[nodiscard]] Program sanitized() const;
  [[nodiscard]] bool is_sanitized() const { return is_sanitized_; }

  [[nodiscard]] const ir::Source& source() const { return lowered_.module.source(); }
  [[nodiscard]] const Reflection& reflection() const { return lowered_.reflection; }
  [[nodiscard]] const EntryPoint& entry_point() const { return lowered_.entry_point; }
  [[nodiscard]] const std::vector<wgsl::Warning>& warnings() const { return lowered_.warnings; }
  /// Those in memory that the entry point uses, in (group, binding) order. Facts and shapes follow
  /// it.
  [[nodiscard]] const std::vector<Resource>& resources() const { return resources_; }
  /// The same for textures and samplers.
  [[nodiscard]] const std::vector<Resource>& handles() const { return handles_; }
  [[nodiscard]] const analysis::Facts& facts() const { return facts_; }

  [[nodiscard]] const passes::Notes& notes() const { return notes_; }
  /// If it has any notes, they are the last of its resources.
  [[nodiscard]] bool are_notes(std::size_t resource) const {
    return !notes_.sites.empty() && resource + 1 == resources_.size();
  }

  /// Whether it cannot tell if a block runs several of its workgroups, one after another.
  [[nodiscard]] bool can_repeat() const;
  [[nodiscard]] bool fits_uniform_buffer(u32 resource) const {
    return passes::fits_uniform_buffer(*lowered_.module.bindings[resource]);
  }
  [[nodiscard]] u32 widest_scalar_bytes(u32 resource) const;
  [[nodiscard]] std::vector<passes::Slot> slots(const passes::Shape& shape) const {
    return slots_for(lowered_.module, shape);
  }
  [[nodiscard]] Shader shader(const passes::Shape& shape) const;
  /// The shader as WGSL. For SPIR-V it is the last form that WGSL can say, and only for people.
  [[nodiscard]] std::string text(const passes::Shape& shape) const;

 private:
  void add_notes();
  [[nodiscard]] ir::Module specialized(const passes::Shape& shape) const;

  CompileOptions options_;
  bool is_sanitized_;
  Capabilities device_;
  passes::Observer observer_;
  wgsl::Lowered lowered_;
  std::vector<Resource> resources_;
  std::vector<Resource> handles_;
  passes::Notes notes_;
  analysis::Facts facts_;
};

/// For a kernel of the runtime's own, which binds an immediate, a source and a destination, and is
/// trusted to stay within them.
Shader utility_shader(std::string_view source, const Capabilities& device);

}  // namespace quire::compile
