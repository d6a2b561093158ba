// An operator from a user's WGSL. Their text goes first, so that it keeps its lines.

#include <algorithm>

#include "embedded/common.hpp"
#include "embedded/operator_of_user.hpp"
#include "embedded/tiles.hpp"
#include "primitives/operators.hpp"
#include "wgsl/syntax/lexer.hpp"
#include "wgsl/syntax/parser.hpp"

namespace quire {

namespace primitives {

namespace {

/// A tile of two, with its tree, must fit the least workgroup memory.
constexpr u64 most_element_bytes = 2048;

/// A name of the user's could be one of ours, or hide a builtin that we call.
bool may_clash(std::string_view name) {
  if (name == "Element" || name == "combine" || name == "identity") return false;
  return std::ranges::any_of(
      std::array{embedded::common, embedded::operator_of_user, embedded::tiles},
      [&](std::string_view ours) { return ours.find(name) != std::string_view::npos; });
}

/// The text, with a suffix for each declaration that may clash, wherever it is named.
std::string with_names_apart(const ir::Source& source) {
  using wgsl::syntax::Token;
  using enum Token::Kind;
  std::string suffix = "_";
  while (source.text().find(suffix) != std::string_view::npos) suffix += '_';
  wgsl::Diagnostics diagnostics(source, false);
  const wgsl::syntax::Tree tree = wgsl::syntax::parse(diagnostics);
  const std::vector<Token> tokens = wgsl::syntax::tokenize(source);

  std::string text;
  u32 copied = 0;
  bool in_struct = false;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    in_struct = tokens[i - 1].is(struct_) || (in_struct && !tokens[i].is(close_brace));
    const bool is_member = tokens[i - 1].is(dot) || (in_struct && tokens[i + 1].is(colon));
    const std::string_view word = source.text(tokens[i].span);
    const bool is_attribute =
        tokens[i - 1].is(at) ||
        (i > 2 && tokens[i - 3].is(at) && source.text(tokens[i - 2].span) == "builtin");
    if (!tokens[i].is(name) || is_member || is_attribute ||
        std::ranges::count(tree.declarations, word, &wgsl::syntax::Declaration::name) == 0 ||
        !may_clash(word)) {
      continue;
    }
    text.append(source.text({copied, tokens[i].span.end})).append(suffix);
    copied = tokens[i].span.end;
  }
  return text.append(source.text().substr(copied));
}

struct Linked {
  std::string text;
  /// An array of its elements.
  Resource elements;
};

Linked link_with_ours(const Device& device, std::string_view given, bool needs_identity) {
  // Alone, it cannot lean on a name of ours, and a fault is shown as it was written.
  const auto source = std::make_shared<ir::Source>(given, file_name);
  wgsl::reflect(source);
  Linked linked{fmt::format("{}\nfn neutral() -> Total {{ return {}; }}{}",
                            with_names_apart(*source), needs_identity ? "identity" : "Total()",
                            embedded::operator_of_user)};
  Code probe;
  try {
    probe = code_for(device, {linked.text}, "probe");
  } catch (const Error& error) {
    const u32 last_line = source->position(static_cast<u32>(source->text().size())).line;
    if (error.position().line <= last_line) throw;
    const std::string_view message = error.what();
    const std::string_view place_and_reason = message.substr(0, message.find('\n'));
    source->fail({},
                 "it must declare a type 'Element' that an array can hold, and 'fn combine(a: "
                 "Element, b: Element) -> Element'{} ({})",
                 needs_identity ? ", and for an exclusive scan 'const identity'" : "",
                 place_and_reason.substr(place_and_reason.find(' ') + 1));
  }
  if (probe->program().entry_point().resources.size() > 1)
    source->fail({}, "'combine' cannot use a resource");
  linked.elements = probe->program().resources()[0];
  if (const u64 bytes = linked.elements.array->stride; bytes > most_element_bytes)
    source->fail({}, "'Element' has {} bytes, over the limit of {}", bytes, most_element_bytes);
  return linked;
}

}  // namespace

Operator operator_of_user(const Device& device, std::string_view source, Element element,
                          bool needs_identity) {
  Linked linked = link_with_ours(device, source, needs_identity);
  const Type& array = *linked.elements.array;
  const bool scalars_differ = element.scalar != array.scalar && element.scalar != Scalar::none &&
                              array.scalar != Scalar::none;
  if (element.bytes != array.stride || scalars_differ) {
    fail("'Element' is {}, which takes {} bytes in an array, but the values are {}",
         array.element->name, array.stride, plan::describe(element));
  }
  return {.text = std::move(linked.text),
          .item = element,
          .total_bytes = element.bytes,
          .answer = element,
          .is_closed = true,
          .commutes = false};
}

}  // namespace primitives

Resource detail::elements_of(const Device& device, std::string_view source) {
  return primitives::link_with_ours(device, source, false).elements;
}

}  // namespace quire
