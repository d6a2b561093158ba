// SPIR-V's encoding: instructions as words, in the sections that a module must have in order.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

#include "support/numbers.hpp"

namespace quire::write::spir {

using Id = u32;
/// Operands come in braces, within which C++ fixes the order in which their ids are made.
using Words = std::vector<u32>;

template <class Enum>
constexpr u32 word(Enum value) {
  return static_cast<u32>(value);
}

Words joined(Words first, std::span<const u32> second);
Words words_of(std::string_view text);

class Section {
 public:
  void add(spv::Op op, const Words& operands = {});
  void add(const Section& other);
  [[nodiscard]] const Words& words() const { return words_; }

 private:
  Words words_;
};

class Binary {
 public:
  Id new_id() { return next_id_++; }

  /// Also declares the extension that it comes from.
  void require(spv::Capability capability);
  /// The extended instructions of GLSL.std.450.
  Id glsl();

  /// Equal types, and equal constants, have one id.
  Id type(spv::Op op, const Words& operands = {});
  Id constant(spv::Op op, Id type, const Words& operands = {});
  /// One that decorations may tell from its equals.
  Id distinct_type(spv::Op op, const Words& operands);

  void name(Id target, std::string_view name);
  void decorate(Id target, spv::Decoration decoration, const Words& operands = {});
  void decorate_member(Id structure, u32 member, spv::Decoration decoration,
                       const Words& operands = {});

  [[nodiscard]] Words finish() const;

  /// The entry point and its execution modes.
  Section entry;
  /// Types, constants and global variables, each after all that it names.
  Section globals;
  Section functions;

 private:
  Id next_id_ = 1;
  Id glsl_ = 0;
  std::set<spv::Capability> capabilities_{spv::Capability::Shader,
                                          spv::Capability::PhysicalStorageBufferAddresses};
  Section names_;
  Section decorations_;
  /// By opcode and operands.
  std::map<Words, Id> declared_;
};

}  // namespace quire::write::spir
