#include "wgsl/check/directives.hpp"

#include <algorithm>

namespace quire::wgsl::check {

namespace {

struct Extension {
  std::string_view name;
  bool Enabled::* flag;
};

constexpr std::array enable_extensions{
    Extension{"f16", &Enabled::f16},
    Extension{"subgroups", &Enabled::subgroups},
    // These concern only the stages that share a file with a kernel.
    Extension{"clip_distances", &Enabled::clip_distances},
    Extension{"dual_source_blending", &Enabled::dual_source_blending},
    Extension{"primitive_index", &Enabled::primitive_index},
};

constexpr auto language_extensions = std::to_array<std::string_view>({
    "immediate_address_space",
    "linear_indexing",
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "subgroup_id",
    "swizzle_assignment",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
});

Severity severity_named(const Context& context, const Expression& word) {
  constexpr auto names = std::to_array<std::string_view>({"off", "info", "warning", "error"});
  const auto found = std::ranges::find(names, word.text);
  if (found == names.end()) {
    context.fail(word.span, "'{}' is not a severity: 'off', 'info', 'warning' or 'error'",
                 word.text);
  }
  return static_cast<Severity>(found - names.begin());
}

/// Directives may repeat a rule if they agree on its severity. Attributes may not.
Severities apply_filters(Context& context, const syntax::Attributes& filters, bool may_repeat) {
  Severities severities = context.severities;
  std::map<std::string, u32> seen;
  for (const Attribute& filter : filters) {
    if (filter.kind != Attribute::Kind::diagnostic) continue;
    const Severity severity = severity_named(context, filter.arguments[0]);
    const bool is_standard = filter.arguments.size() == 2;
    std::string rule(filter.arguments[1].text);
    if (!is_standard) rule += fmt::format(".{}", filter.arguments[2].text);

    const auto [first, is_new] = seen.emplace(rule, static_cast<u32>(severity));
    if (!is_new && (!may_repeat || first->second != static_cast<u32>(severity))) {
      context.diagnostics.tolerate(Cause::attribute, filter.span,
                                   "the rule '{}' already has a severity here", rule);
    } else if (rule == "derivative_uniformity") {
      severities.derivative = severity;
    } else if (rule == "subgroup_uniformity") {
      severities.subgroup = severity;
    } else if (is_standard) {
      context.diagnostics.warn(
          Cause::unknown_diagnostic_rule,
          {{filter.arguments[1].span, fmt::format("there is no diagnostic rule '{}'", rule)}});
    }
  }
  return severities;
}

}  // namespace

void check_directives(Context& context) {
  for (const Expression& name : context.tree.enables) {
    const auto found = std::ranges::find(enable_extensions, name.text, &Extension::name);
    if (found == enable_extensions.end()) {
      context.fail(name.span, "quire has no extension '{}' to enable", name.text);
    }
    context.enabled.*found->flag = true;
  }
  for (const Expression& name : context.tree.requirements) {
    if (std::ranges::find(language_extensions, name.text) == language_extensions.end()) {
      context.fail(name.span, "quire does not have the language extension '{}'", name.text);
    }
  }
  context.severities = apply_filters(context, context.tree.diagnostics, true);
}

Severities filtered_by(Context& context, const syntax::Attributes& attributes) {
  return attributes.empty() ? context.severities : apply_filters(context, attributes, false);
}

void require_f16(const Context& context, Span span, std::string_view what) {
  if (context.enabled.f16) return;
  context.fail(span, "'{}' needs 'enable f16;' at the top of the source", what);
}

void require_subgroups(Context& context, Span span, std::string_view what) {
  if (context.enabled.subgroups) return;
  context.diagnostics.tolerate(Cause::missing_enable, span,
                               "'{}' needs 'enable subgroups;' at the top of the source", what);
}

void require_our_extensions(const Context& context, Span span, std::string_view what) {
  if (!context.options.strict) return;
  context.fail(span, "'{}' is quire's own extension to WGSL, which 'strict' turns off", what);
}

}  // namespace quire::wgsl::check
