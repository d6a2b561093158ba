// Checks and reflects any text. What `strict` accepts must be accepted without it, and what is
// lowered must be valid IR.

#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "target.hpp"
#include "wgsl/lower.hpp"

namespace quire::fuzz {

void try_input(std::string_view input) {
  const auto source = std::make_shared<ir::Source>(input, "fuzz.wgsl");
  for (const Resource& resource : wgsl::reflect(source).resources) describe(*resource.type);
  const auto lower = [&](bool strict) {
    const ir::Module module = wgsl::lower(source, {.entry = "main", .strict = strict}).module;
    ir::validate(module);
    return ir::to_text(module);
  };
  std::string tolerant;
  try {
    tolerant = lower(false);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::internal) throw;
    tolerant = error.what();
  }
  if (lower(true) != tolerant) found("strict mode changes a valid kernel", tolerant);
}

}  // namespace quire::fuzz
