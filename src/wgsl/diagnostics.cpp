#include "wgsl/diagnostics.hpp"

#include <algorithm>

namespace quire::wgsl {

namespace {

std::string_view name_of_cause(Cause cause) {
  constexpr std::array names{"unknown diagnostic rule",
                             "filtered uniformity",
                             "non-uniform barrier",
                             "non-uniform call",
                             "aliased pointers",
                             "missing enable",
                             "undefined constant",
                             "builtin argument",
                             "unused result",
                             "endless loop",
                             "attribute",
                             "reserved name",
                             "punctuation",
                             "override-sized array",
                             "read-only atomic",
                             "conversion",
                             "skipped declaration",
                             "unused code"};
  static_assert(names.size() == static_cast<std::size_t>(Cause::unused_code) + 1);
  return names[static_cast<std::size_t>(cause)];
}

}  // namespace

Error Diagnostics::error(const Finding& finding) const {
  const Error fault = source_.error(finding.fault.span, finding.fault.text);
  std::string text = fault.what();
  for (const Finding::Remark& note : finding.notes) {
    text += fmt::format("\n{}", source_.error(note.span, "note: " + note.text).what());
  }
  return {fault.kind(), text, fault.position()};
}

void Diagnostics::fail(const Finding& finding) const { throw error(finding); }

void Diagnostics::warn(Cause cause, const Finding& finding) {
  const std::string_view name = name_of_cause(cause);
  if (std::ranges::find(warnings_, name, &Warning::cause) != warnings_.end()) return;
  warnings_.push_back({std::string(name), error(finding).what()});
}

void Diagnostics::tolerate(Cause cause, const Finding& finding) {
  if (strict_ || (cause == Cause::unused_code && in_use_)) fail(finding);
  warn(cause, finding);
}

void Diagnostics::report(Cause cause, ir::Span span, fmt::string_view format,
                         fmt::format_args arguments) {
  tolerate(cause, {{span, fmt::vformat(format, arguments)}});
}

}  // namespace quire::wgsl
