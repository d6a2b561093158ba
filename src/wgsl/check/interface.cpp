#include "wgsl/check/interface.hpp"

#include <algorithm>

#include "wgsl/check/attributes.hpp"
#include "wgsl/check/cost.hpp"
#include "wgsl/check/directives.hpp"

namespace quire::wgsl::check {

namespace {

/// A builtin value of a vertex or a fragment shader.
struct DrawingBuiltin {
  std::string_view name;
  /// Empty for `clip_distances`, which is any short array of f32.
  std::string_view type;
  std::optional<ShaderStage> input_of;
  std::optional<ShaderStage> output_of{};
  bool Enabled::* extension = nullptr;
};

constexpr auto drawing_builtins = [] {
  using enum ShaderStage;
  return std::to_array<DrawingBuiltin>({
      {"vertex_index", "u32", vertex},
      {"instance_index", "u32", vertex},
      {"clip_distances", "", std::nullopt, vertex, &Enabled::clip_distances},
      {"position", "vec4<f32>", fragment, vertex},
      {"front_facing", "bool", fragment},
      {"frag_depth", "f32", std::nullopt, fragment},
      {"primitive_index", "u32", fragment, std::nullopt, &Enabled::primitive_index},
      {"sample_index", "u32", fragment},
      {"sample_mask", "u32", fragment, fragment},
  });
}();

const DrawingBuiltin* drawing_builtin(std::string_view name) {
  const auto found = std::ranges::find(drawing_builtins, name, &DrawingBuiltin::name);
  return found == drawing_builtins.end() ? nullptr : &*found;
}

/// `other_stage` if a compute shader has no such builtin.
ir::Input compute_input(std::string_view name) {
  auto input = ir::Input{};
  while (input != ir::Input::other_stage && name_of(input) != name) {
    input = static_cast<ir::Input>(static_cast<int>(input) + 1);
  }
  return input;
}

void check_builtin_value(Context& context, const Attribute& attribute, const Type& type) {
  constexpr u32 most_clip_distances = 8;
  Diagnostics& diagnostics = context.diagnostics;
  const std::string_view name = attribute.arguments[0].text;
  std::string_view wanted;
  if (const DrawingBuiltin* builtin = drawing_builtin(name)) {
    if (builtin->extension != nullptr && !(context.enabled.*builtin->extension)) {
      diagnostics.fail_if_used(attribute.span, "'{0}' needs 'enable {0};' at the top of the source",
                               name);
    }
    if (builtin->type.empty() && type.is(Type::Kind::array) && type.is_constructible &&
        type.element == context.scalar(Scalar::f32) && type.count <= most_clip_distances) {
      return;
    }
    wanted = builtin->type.empty() ? "an array of at most 8 f32" : builtin->type;
  } else if (const ir::Input input = compute_input(name); input != ir::Input::other_stage) {
    if (is_per_subgroup(input)) require_subgroups(context, attribute.span, name);
    wanted = type_of(context.types(), input)->name;
  } else {
    return diagnostics.fail_if_used(attribute.span, "there is no builtin '{}'", name);
  }
  if (type.name != wanted || type.is(Type::Kind::structure)) {
    diagnostics.fail_if_used(attribute.span, "the builtin '{}' is {}, not {}", name, wanted,
                             type.name);
  }
}

void check_interpolation(Context& context, const Attribute& attribute) {
  const std::string_view type = attribute.arguments[0].text;
  const std::string_view sampling = attribute.arguments.back().text;
  const bool is_flat = type == "flat";
  const bool fits =
      attribute.arguments.size() == 1 ||
      (is_flat ? sampling == "first" || sampling == "either"
               : sampling == "center" || sampling == "centroid" || sampling == "sample");
  if (fits && (is_flat || type == "perspective" || type == "linear")) return;
  context.diagnostics.fail_if_used(attribute.span, "WGSL has no such interpolation");
}

}  // namespace

std::string_view name_of(ShaderStage stage) {
  constexpr std::array names{"compute", "fragment", "vertex"};
  return names[static_cast<std::size_t>(stage)];
}

void check_stage_attributes(Context& context, const syntax::Attributes& attributes,
                            const Type& type) {
  using enum Attribute::Kind;
  const Attribute* value = find(attributes, builtin);
  const bool has_location = integer_attribute(context, attributes, location).has_value();
  const std::optional source = integer_attribute(context, attributes, blend_src);
  for (const Attribute& attribute : attributes) {
    const auto require = [&](bool holds, std::string_view what) {
      if (holds) return;
      context.diagnostics.tolerate(Cause::attribute, attribute.span, "@{} {}", attribute.name,
                                   what);
    };
    switch (attribute.kind) {
      case builtin: check_builtin_value(context, attribute, type); break;
      case location:
        require(value == nullptr, "cannot go with @builtin");
        require(type.is_plain() && type.scalar != Scalar::boolean,
                "needs a number or a vector of them");
        break;
      case interpolate:
        require(has_location, "needs @location");
        check_interpolation(context, attribute);
        break;
      case invariant:
        require(value != nullptr && value->arguments[0].text == "position",
                "needs @builtin(position)");
        break;
      case blend_src:
        require(context.enabled.dual_source_blending, "needs 'enable dual_source_blending;'");
        require(has_location, "needs @location");
        require(source <= 1U, "must be 0 or 1");
        break;
      default: break;
    }
  }
}

std::vector<ir::Input> Interface::add(const syntax::Attributes& attributes, const Type& type,
                                      Span span) {
  if (!type.is(Type::Kind::structure)) return {add_one(attributes, type, span)};
  std::vector<ir::Input> inputs;
  const std::vector<Declaration>& members = context_.structs.at(&type)->fields;
  count_operations(context_, members.size());
  inputs.reserve(members.size());
  for (u32 i = 0; i < members.size(); ++i) {
    inputs.push_back(add_one(members[i].attributes, *type.part(i), members[i].span));
  }
  return inputs;
}

bool Interface::has_builtin(std::string_view name) const {
  return taken_.contains(fmt::format("the builtin '{}'", name));
}

ir::Input Interface::add_one(const syntax::Attributes& attributes, const Type& type, Span span) {
  if (const Attribute* builtin = find(attributes, Attribute::Kind::builtin)) {
    const ir::Input input = add_builtin(*builtin);
    return type_of(context_.types(), input) == &type ? input : ir::Input::other_stage;
  }
  const bool is_compute = stage_ == ShaderStage::compute;
  if (is_compute || find(attributes, Attribute::Kind::location) == nullptr) {
    context_.diagnostics.fail_if_used(span, "an {} of a {} entry point needs @builtin{}",
                                      direction_ == Direction::input ? "input" : "output",
                                      name_of(stage_), is_compute ? "" : " or @location");
  } else {
    add_location(attributes, type, span);
  }
  return ir::Input::other_stage;
}

ir::Input Interface::add_builtin(const Attribute& attribute) {
  const std::string_view name = attribute.arguments[0].text;
  const ir::Input input = compute_input(name);
  const DrawingBuiltin* drawing = drawing_builtin(name);
  const bool is_input = direction_ == Direction::input;
  const bool fragments_have_it =
      input == ir::Input::subgroup_size || input == ir::Input::subgroup_invocation_id;
  const bool fits = drawing != nullptr
                        ? (is_input ? drawing->input_of : drawing->output_of) == stage_
                        : is_input && (stage_ == ShaderStage::compute ||
                                       (stage_ == ShaderStage::fragment && fragments_have_it));
  if (!fits) {
    context_.diagnostics.fail_if_used(attribute.span,
                                      "a {} entry point has no builtin '{}' as an {}",
                                      name_of(stage_), name, is_input ? "input" : "output");
  }
  take(fmt::format("the builtin '{}'", name), attribute.span);
  return stage_ == ShaderStage::compute ? input : ir::Input::other_stage;
}

void Interface::add_location(const syntax::Attributes& attributes, const Type& type, Span span) {
  using enum Attribute::Kind;
  const std::optional source = integer_attribute(context_, attributes, blend_src);
  take(fmt::format("@location({}){}", *integer_attribute(context_, attributes, location),
                   source == 1U ? " @blend_src(1)" : ""),
       span);
  const bool is_between_stages =
      (stage_ == ShaderStage::vertex) == (direction_ == Direction::output);
  const Attribute* interpolation = find(attributes, interpolate);
  if (is_between_stages && is_integer(type.scalar) &&
      (interpolation == nullptr || interpolation->arguments[0].text != "flat")) {
    context_.diagnostics.fail_if_used(span, "an integer between stages needs @interpolate(flat)");
  }
}

void Interface::take(const std::string& what, Span span) {
  if (!taken_.insert(what).second)
    context_.diagnostics.fail_if_used(span, "{} is taken twice", what);
}

}  // namespace quire::wgsl::check
