// Changing bytes seldom gets past a parser, so most mutations here replace one node of the tree: by
// another node, or by a form with its gaps filled.

#include <algorithm>
#include <random>

#include "wgsl/syntax/parser.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t capacity);

namespace quire::fuzz {

namespace {

using ir::Span;
namespace syntax = wgsl::syntax;

// Forms are separated by backticks. The gaps: $ the node that is replaced, #e an expression, #s a
// statement, #n a name, #t a type, #l a literal, #o an operator and #f a builtin function.
constexpr std::string_view expressions =
    "#l`#e`#e`#n`#f($)`#f($)`#f($, $)`#f($, #e)`#f($, $, $)`#f($, #e, #l)`#f($, $, #l, #l)`#f(#l)`"
    "#f(#t(#l))`#f(#t($))`#f(#t($), #t(#l))`#f(#t(#l), #t(#l))`#f(#t(#l), #t(#l), "
    "#t(#l))`#f()`#t($)`"
    "#t($)`#t()`#t($, $)`#t($, #e, #l)`#t(#t(), $)`vec4(vec3(vec2($), $), $)`#t($, $, $, "
    "$)`bitcast<#t>($)`($ #o $)`($ #o #l)`(#l #o $)`"
    "($ #o #e)`(#t(#l) #o #t(#l))`(-$)`(!$)`(~$)`(&$)`(*$)`$[#l]`$[#e]`$.x`$.yx`$.xxx`$.#n`$.fract`"
    "array($, $)[#e]`vec2($)`vec3($).zy`vec4($)[#e]`mat2x2($, $, $, $)`select($, #e, #e)`#n($)";
constexpr std::string_view statements =
    "`#s`$ #s`#s $`{ $ }`if #e { $ }`if #e { #s } else { $ }`loop { $ break; }`"
    "loop { #s continuing { $ break if #e; } }`while #e { $ }`for (var k = 0; k < 3; k++) { $ }`"
    "switch #e { case #l: { $ } default: { #s } }`$ return;`$ break;`$ continue;`$ discard;`"
    "$ let #n = #e;`$ var #n = #e;`$ var #n: #t;`$ const #n = #e;`$ _ = #e;`$ #e #o= #e;`$ #e++;`"
    "$ const_assert #e;`$ #f();`$ #f(#e, #e);`{ let #n = &#e; $ }`$ { var v = #f(#e); }`"
    "$ { var v = #t(#l); v = #f(v); }`$ { var v = #t(); v = #f(v, v); }`"
    "$ { var v = #t(); v = #f(v, v, v); }`$ { var v = #t(); var w = #t(v) #o v; }`"
    "$ { var v = #t(); var w = bitcast<#t>(v); }`$ { var v = #t(); var w = #f(v, #e); }";
constexpr std::string_view declarations =
    "const #n = #e;`const #n: #t = #e;`override #n = #e;`override #n: #t = #e;`var<private> #n = "
    "#e;`"
    "var<workgroup> #n: #t;`alias #n = #t;`fn #n(p: #t) -> #t { return #e; }`const_assert #e;`"
    "struct #n { @align(#l) x: #t, @size(#l) y: #t }`@group(3) @binding(#l) var<uniform> #n: #t;`"
    "@group(3) @binding(#l) var<storage, read_write> #n: #t;`fn #n(p: ptr<function, #t>) { #s }";
constexpr std::string_view types =
    "bool`i32`u32`f32`f16`f64`i64`u64`i32`u32`f32`f16`f64`i64`u64`vec2f`vec3f`vec4f`vec2u`vec3u`"
    "vec4i`"
    "vec2h`vec3h`vec4h`vec2`vec3`vec4`vec2<#t>`vec3<#t>`vec4<#t>`mat2x2f`mat3x3f`mat4x2h`mat2x3<#t>"
    "`"
    "array<#t, 2>`array<#t, #e>`array<#t>`array`atomic<#t>`ptr<function, #t>`ptr<private, #t>`"
    "ptr<workgroup, #t>`ptr<storage, #t, read_write>`texture_2d<f32>`sampler`#n";
constexpr std::string_view literals =
    "0`1`2`3`-1`31`32`64`255`65536`2147483647`-2147483648`4294967295`9223372036854775807`"
    "(-9223372036854775807 - 1)`0u`1u`32u`4294967295u`0i`-1i`2147483647i`i32(-2147483648)`0.0`-0.0`"
    "0.5`-1.5`1e38`1e308`1e-320`0f`2f`3.4e38f`0h`1h`65504h`0lf`1.5lf`1e308lf`0li`-1li`1lu`"
    "18446744073709551615lu`true`false";
constexpr std::string_view operators = "+`-`*`/`%`&`|`^`<<`>>`==`!=`<`>=`&&`||";

bool is_accepted(std::string_view text) try {
  wgsl::reflect(std::make_shared<ir::Source>(text, ""));
  return true;
} catch (const Error&) {
  return false;
}

bool looks_like_type(std::string_view name) {
  return name.starts_with("vec") || name.starts_with("mat") || name == "bool" || name == "array" ||
         name.ends_with("16") || name.ends_with("32") || name.ends_with("64");
}

class Mutator {
 public:
  Mutator(std::string_view text, unsigned seed) : source_(text, ""), random_(seed) {
    wgsl::Diagnostics diagnostics(source_, false);
    for (const syntax::Declaration& each : syntax::parse(diagnostics).declarations) gather(each);
  }

  /// For the later stages, it tries a few times for a kernel that the front end accepts.
  std::string next() {
    for (int tries = QUIRE_KEEP_REFUSED ? 0 : 12; tries > 0; --tries) {
      if (std::string text = mutated(); is_accepted(text)) return text;
    }
    return mutated();
  }

 private:
  std::string mutated() {
    switch (below(12)) {
      case 0: return replaced(pick(types_), "#t");
      case 1: return replaced(pick(functions_), "#f");
      case 2: return retyped();
      case 3: return std::string(source_.text()) + "\n" + filled(one_of(declarations), "");
      case 4:
      case 5:
      case 6: return replaced(pick(statements_), one_of(statements));
      default: return replaced(pick(expressions_), one_of(expressions));
    }
  }

  void gather(const syntax::Declaration& declaration) {
    if (!declaration.name.empty()) names_.push_back(declaration.span);
    if (declaration.type) gather(*declaration.type);
    if (declaration.value) gather(*declaration.value);
    for (const syntax::Attribute& attribute : declaration.attributes) gather(attribute.arguments);
    gather(declaration.fields);
    gather(declaration.body);
  }

  void gather(const syntax::Statement& statement) {
    Span span = statement.span;
    span.end += source_.text().substr(span.end).starts_with(';') ? 1 : 0;
    if (!statement.is(syntax::Statement::Kind::block)) statements_.push_back(span);
    gather(statement.declared);
    gather(statement.expressions);
    gather(statement.children);
  }

  void gather(const syntax::Expression& expression) {
    const bool is_name = expression.is(syntax::Expression::Kind::name);
    (is_name && ir::builtin_named(expression.text) ? functions_
     : is_name && looks_like_type(expression.text) ? types_
                                                   : expressions_)
        .push_back(expression.span);
    gather(expression.operands);
  }

  template <class Node>
  void gather(const std::vector<Node>& nodes) {
    for (const Node& node : nodes) gather(node);
  }

  std::size_t below(std::size_t end) { return random_() % end; }
  Span pick(const std::vector<Span>& all) { return all.empty() ? Span{} : all[below(all.size())]; }

  std::string_view one_of(std::string_view forms) {
    for (auto skip = below(std::ranges::count(forms, '`') + 1); skip > 0; --skip) {
      forms.remove_prefix(forms.find('`') + 1);
    }
    return forms.substr(0, forms.find('`'));
  }

  std::string gap(char letter) {
    constexpr auto first_builtin = static_cast<std::size_t>(ir::Op::abs);
    constexpr auto builtins = ir::op_count - first_builtin;
    switch (letter) {
      case 'e': return std::string(source_.text(pick(expressions_)));
      case 's': return std::string(source_.text(pick(statements_)));
      case 'n': return std::string(source_.text(pick(names_)));
      case 'f': return std::string(name_of(static_cast<ir::Op>(first_builtin + below(builtins))));
      default:
        return filled(one_of(letter == 't' ? types : letter == 'l' ? literals : operators), "");
    }
  }

  std::string filled(std::string_view form, std::string_view old) {
    std::string text;
    for (std::size_t at = 0; at < form.size(); ++at) {
      if (form[at] == '#') {
        text += gap(form[++at]);
      } else {
        text += form[at] == '$' ? old : form.substr(at, 1);
      }
    }
    return text;
  }

  std::string replaced(Span span, std::string_view form) {
    return std::string(source_.text())
        .replace(span.begin, span.end - span.begin, filled(form, source_.text(span)));
  }

  /// One type for another throughout, which often leaves the kernel valid.
  std::string retyped() {
    const std::string_view old = source_.text(pick(types_));
    const std::string type = gap('t');
    std::string text(source_.text());
    for (auto at = text.find(old); !old.empty() && at != std::string::npos;
         at = text.find(old, at + type.size())) {
      text.replace(at, old.size(), type);
    }
    return text;
  }

  ir::Source source_;
  std::minstd_rand random_;
  std::vector<Span> expressions_;
  std::vector<Span> statements_;
  std::vector<Span> types_;
  std::vector<Span> functions_;
  std::vector<Span> names_;
};

}  // namespace

}  // namespace quire::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  std::string text;
  try {
    if (seed % 16 != 0) text = quire::fuzz::Mutator({data, size}, seed).next();
  } catch (const quire::Error&) {  // NOLINT(bugprone-empty-catch): it has no tree
  }
  if (text.empty() || text.size() > capacity) return LLVMFuzzerMutate(data, size, capacity);
  return text.copy(data, capacity);
}
