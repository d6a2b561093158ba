// What becomes of a fault in the source: an error, a warning, or nothing.
#pragma once

#include <vector>

#include "ir/source.hpp"
#include "wgsl/lower.hpp"
#include "wgsl/rules/finding.hpp"

namespace quire::wgsl {

/// Why a kernel is warned. The specification asks for the first two. The rest are invalid WGSL
/// that released versions of quire ran, and so are errors only under `strict`.
enum class Cause : std::uint8_t {
  unknown_diagnostic_rule,
  filtered_uniformity,
  non_uniform_barrier,
  non_uniform_call,
  aliased_pointers,
  missing_enable,
  undefined_constant,
  builtin_argument,
  unused_result,
  endless_loop,
  attribute,
  reserved_name,
  punctuation,
  override_sized_array,
  read_only_atomic,
  conversion,
  skipped_declaration,
  unused_code,
};

class Diagnostics {
 public:
  template <class... Args>
  using Format = fmt::format_string<Args...>;

  Diagnostics(const ir::Source& source, bool strict) : source_(source), strict_(strict) {}

  [[nodiscard]] const ir::Source& source() const { return source_; }

  template <class... Args>
  [[noreturn]] void fail(ir::Span span, Format<Args...> format, Args&&... arguments) const {
    source_.fail(span, format, std::forward<Args>(arguments)...);
  }
  [[noreturn]] void fail(const Finding& finding) const;

  void warn(Cause cause, const Finding& finding);

  /// An error under `strict`, and otherwise a warning.
  void tolerate(Cause cause, const Finding& finding);
  template <class... Args>
  void tolerate(Cause cause, ir::Span span, Format<Args...> format, Args&&... arguments) {
    report(cause, span, format.get(), fmt::make_format_args(arguments...));
  }

  /// For a fault with which the declaration being checked cannot run, though the rest of the source
  /// can. It is tolerated if the entry point does not use that declaration.
  template <class... Args>
  void fail_if_used(ir::Span span, Format<Args...> format, Args&&... arguments) {
    report(Cause::unused_code, span, format.get(), fmt::make_format_args(arguments...));
  }
  void set_in_use(bool in_use) { in_use_ = in_use; }

  std::vector<Warning> take_warnings() { return std::move(warnings_); }

 private:
  void report(Cause cause, ir::Span span, fmt::string_view format, fmt::format_args arguments);
  [[nodiscard]] Error error(const Finding& finding) const;

  const ir::Source& source_;
  bool strict_;
  bool in_use_ = true;
  std::vector<Warning> warnings_;
};

}  // namespace quire::wgsl
