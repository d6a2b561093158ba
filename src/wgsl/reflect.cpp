// The public functions that need no device.

#include "wgsl/lower.hpp"

namespace quire {

namespace {

void describe_members(const Type& type, u64 base, std::size_t depth, std::string& text) {
  if (type.kind == Type::Kind::array) return describe_members(*type.element, base, depth, text);
  for (const Type::Member& member : type.members) {
    text += fmt::format("\n  {:>6} {:>6}  {:{}}{}: {}", base + member.offset, member.type->bytes,
                        "", 2 * depth, member.name, member.type->name);
    describe_members(*member.type, base + member.offset, depth + 1, text);
  }
}

}  // namespace

std::string describe(const Type& type) {
  std::string members;
  describe_members(type, 0, 0, members);
  return fmt::format("{}: {}{}{}", type.name,
                     type.kind == Type::Kind::array ? fmt::format("stride {}", type.stride)
                                                    : fmt::format("{} bytes", type.bytes),
                     members.empty() ? "" : "\n  offset  bytes  member", members);
}

Reflection reflect(std::string_view source, std::string_view file) {
  return wgsl::reflect(std::make_shared<const ir::Source>(source, file));
}

}  // namespace quire
