// Parses, prints, resolves and reflects. What is printed must read back as the same tree.

#include "syntax/parser.hpp"
#include "syntax/printer.hpp"
#include "syntax/reflect.hpp"
#include "syntax/semantics.hpp"
#include "target.hpp"

namespace quire::fuzz {

namespace {

syntax::Module parse(std::string_view text) {
  return syntax::parse(std::make_shared<syntax::Source>(text, "fuzz.wgsl"));
}

void check_printer(const std::string& printed) {
  try {
    if (syntax::print(parse(printed)).text != printed) found("printing changes the tree", printed);
  } catch (const Error& error) {
    // The printer's parentheses count as nesting.
    if (std::string_view(error.what()).find("limit") != std::string_view::npos) return;
    found("what was printed does not parse", error.what());
  }
}

}  // namespace

void try_input(std::string_view input) {
  syntax::Module module = parse(input);
  const std::string printed = syntax::print(module).text;
  syntax::resolve(module);
  check_printer(printed);
  for (const Resource& resource : syntax::reflect(module).resources) describe(*resource.type);
}

}  // namespace quire::fuzz
