// What an entry point receives and returns.
#pragma once

#include <set>

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

std::string_view name_of(ShaderStage stage);

/// The rules that @builtin, @location and their companions keep wherever they are.
void check_stage_attributes(Context& context, const syntax::Attributes& attributes,
                            const Type& type);

/// Follows the inputs of an entry point, or its outputs, none of which may be taken twice.
class Interface {
 public:
  enum class Direction : std::uint8_t { input, output };

  Interface(Context& context, ShaderStage stage, Direction direction)
      : context_(context), stage_(stage), direction_(direction) {}

  /// For a parameter or a result. It gives one `Input`, or one for each member of a struct.
  std::vector<ir::Input> add(const syntax::Attributes& attributes, const Type& type, Span span);

  [[nodiscard]] bool has_builtin(std::string_view name) const;

 private:
  ir::Input add_one(const syntax::Attributes& attributes, const Type& type, Span span);
  ir::Input add_builtin(const Attribute& attribute);
  void add_location(const syntax::Attributes& attributes, const Type& type, Span span);
  void take(const std::string& what, Span span);

  Context& context_;
  ShaderStage stage_;
  Direction direction_;
  std::set<std::string> taken_;
};

}  // namespace quire::wgsl::check
