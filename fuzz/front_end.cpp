// Parses, prints, resolves and reflects. What is printed must read back as the same tree.

#include "target.hpp"
#include "wgsl/parser.hpp"
#include "wgsl/printer.hpp"
#include "wgsl/reflect.hpp"
#include "wgsl/semantics.hpp"

namespace quire::fuzz {

namespace {

wgsl::Module parse(std::string_view text) {
  return wgsl::parse(std::make_shared<wgsl::Source>(text, "fuzz.wgsl"));
}

void check_printer(const std::string& printed) {
  try {
    if (wgsl::print(parse(printed)).text != printed) found("printing changes the tree", printed);
  } catch (const Error& error) {
    // The printer's parentheses count as nesting.
    if (std::string_view(error.what()).find("limit") != std::string_view::npos) return;
    found("what was printed does not parse", error.what());
  }
}

}  // namespace

void try_input(std::string_view input) {
  wgsl::Module module = parse(input);
  const std::string printed = wgsl::print(module).text;
  wgsl::resolve(module);
  check_printer(printed);
  for (const Resource& resource : wgsl::reflect(module).resources) describe(*resource.type);
}

}  // namespace quire::fuzz
