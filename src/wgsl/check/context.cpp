#include "wgsl/check/context.hpp"

#include "wgsl/syntax/parser.hpp"

namespace quire::wgsl::check {

Context::Context(std::shared_ptr<const ir::Source> source, const Options& options)
    : options(options),
      module(std::move(source)),
      diagnostics(module.source(), options.strict),
      tree(syntax::parse(diagnostics)),
      names(resolve_names(tree, diagnostics)),
      symbols(names.declaration_count),
      globals(tree.declarations.size()) {
  builder.notices_all = options.is_for_sanitizer;
}

void Context::evaluation_fault(Phase phase, Span span, std::string message,
                               std::optional<Cause> cause) {
  if (phase >= evaluation.skipped_from) return;
  Finding finding{{span, std::move(message)}};
  if (phase == Phase::constant) {
    diagnostics.tolerate(cause.value_or(Cause::unused_code), finding);
  } else {
    deferred.push_back({current->id, std::move(finding), cause});
  }
}

void Context::bar_from(ShaderStage stage, Span span, std::string_view what) {
  auto& first = global().barred_from[static_cast<std::size_t>(stage)];
  if (!first) first = {span, what};
}

void Context::restrict_to(ShaderStage stage, Span span, std::string_view what) {
  for (const ShaderStage other : shader_stages) {
    if (other != stage) bar_from(other, span, what);
  }
}

}  // namespace quire::wgsl::check
