#include "write/spirv/binary.hpp"

#include <array>
#include <utility>

namespace quire::write::spir {

namespace {

/// 1.5, which every device with Vulkan 1.2 takes.
constexpr u32 version = 0x0001'0500;
constexpr u32 most_instruction_words = 0xffff;

constexpr std::array<std::pair<spv::Capability, std::string_view>, 3> extensions{{
    {spv::Capability::AtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"},
    {spv::Capability::AtomicFloat32MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"},
    {spv::Capability::FloatControls2, "SPV_KHR_float_controls2"},
}};

}  // namespace

Words joined(Words first, std::span<const u32> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words words_of(std::string_view text) {
  // There is always room for a zero at the end.
  Words words(text.size() / 4 + 1);
  for (std::size_t i = 0; i < text.size(); ++i)
    words[i / 4] |= u32{static_cast<unsigned char>(text[i])} << (8 * (i % 4));
  return words;
}

void Section::add(spv::Op op, const Words& operands) {
  if (operands.size() >= most_instruction_words) {
    fail(Error::Kind::source,
         "a list of cases or of variables takes {} words, over SPIR-V's limit of {}",
         operands.size() + 1, most_instruction_words);
  }
  words_.push_back(static_cast<u32>(operands.size() + 1) << spv::WordCountShift | word(op));
  words_.insert(words_.end(), operands.begin(), operands.end());
}

void Section::add(const Section& other) {
  words_.insert(words_.end(), other.words_.begin(), other.words_.end());
}

void Binary::require(spv::Capability capability) { capabilities_.insert(capability); }

Id Binary::glsl() {
  if (glsl_ == 0) glsl_ = new_id();
  return glsl_;
}

Id Binary::type(spv::Op op, const Words& operands) {
  Id& id = declared_[joined({word(op)}, operands)];
  if (id == 0) id = distinct_type(op, operands);
  return id;
}

Id Binary::constant(spv::Op op, Id type, const Words& operands) {
  Id& id = declared_[joined({word(op), type}, operands)];
  if (id != 0) return id;
  id = new_id();
  globals.add(op, joined({type, id}, operands));
  return id;
}

Id Binary::distinct_type(spv::Op op, const Words& operands) {
  const Id id = new_id();
  globals.add(op, joined({id}, operands));
  return id;
}

void Binary::name(Id target, std::string_view name) {
  if (!name.empty()) names_.add(spv::Op::OpName, joined({target}, words_of(name)));
}

void Binary::decorate(Id target, spv::Decoration decoration, const Words& operands) {
  decorations_.add(spv::Op::OpDecorate, joined({target, word(decoration)}, operands));
}

void Binary::decorate_member(Id structure, u32 member, spv::Decoration decoration,
                             const Words& operands) {
  decorations_.add(spv::Op::OpMemberDecorate,
                   joined({structure, member, word(decoration)}, operands));
}

Words Binary::finish() const {
  Section start;
  for (const spv::Capability capability : capabilities_)
    start.add(spv::Op::OpCapability, {word(capability)});
  for (const auto& [capability, name] : extensions) {
    if (capabilities_.contains(capability)) start.add(spv::Op::OpExtension, words_of(name));
  }
  if (glsl_ != 0) start.add(spv::Op::OpExtInstImport, joined({glsl_}, words_of("GLSL.std.450")));
  start.add(spv::Op::OpMemoryModel,
            {word(spv::AddressingModel::PhysicalStorageBuffer64), word(spv::MemoryModel::GLSL450)});

  Words module{spv::MagicNumber, version, /*generator=*/0, /*bound=*/next_id_, /*schema=*/0};
  for (const Section* section :
       {&std::as_const(start), &entry, &names_, &decorations_, &globals, &functions}) {
    module = joined(std::move(module), section->words());
  }
  return module;
}

}  // namespace quire::write::spir
