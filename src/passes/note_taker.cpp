#include "passes/note_taker.hpp"

#include "passes/driver.hpp"

namespace quire::passes {

namespace {

using Site = Notes::Site;

void add_words(Builder& b, Value value, Values& words) {
  const Type& type = *value->type;
  const Type* word = b.types().scalar(Scalar::u32);
  if (!type.is(Type::Kind::scalar)) {
    for (u32 i = 0; i < type.part_count(); ++i) add_words(b, b.part(value, i), words);
  } else if (type.scalar == Scalar::boolean) {
    words.push_back(b.convert(word, value));
  } else if (type.scalar == Scalar::f16) {
    words.push_back(b.bitcast(word, b.convert(b.types().scalar(Scalar::f32), value)));
  } else if (type.bytes == 8) {
    add_words(b, b.bitcast(b.types().vector(Scalar::u32, 2), value), words);
  } else {
    words.push_back(b.bitcast(word, value));
  }
}

u32 words_in(const Type& type) {
  if (type.is(Type::Kind::scalar)) return type.bytes == 8 ? 2 : 1;
  u32 count = 0;
  for (u32 i = 0; i < type.part_count(); ++i) count += words_in(*type.part(i));
  return count;
}

void print_line(Builder& b, const Instruction& print, NoteTaker& taker) {
  Site site{Site::Kind::print, print.span, print.name};
  Values words;
  for (Value value : print.operands) {
    site.types.push_back(value->type);
    add_words(b, value, words);
  }
  Value number = taker.add_site(b, std::move(site));
  Value line = named("line", taker.call(b, "start_line", {number, b.word(taker.notes.line_words)}));
  u32 place = Notes::line_heading_words;
  for (Value word : words) taker.call(b, "put", {line, b.word(place++), word});
}

void add_prologue(Module& module, NoteTaker& taker) {
  Function& entry = *module.entry;
  ir::Block prologue;
  Builder b(module, prologue);
  const auto [x, y, z] = module.workgroup_size;
  Value group = taker.call(b, "begin",
                           {input_of(b, entry, "group", ir::Input::workgroup_id),
                            input_of(b, entry, "thread", ir::Input::local_invocation_index),
                            input_of(b, entry, "grid", ir::Input::num_workgroups),
                            b.constant({b.types().vector(Scalar::u32, 3), {{x}, {y}, {z}}})});
  const Notes& notes = taker.notes;
  const auto after = [&](Value start, Value count, u64 leaves) {
    return b.apply(Op::add,
                   {start, b.apply(Op::multiply, {count, b.word(leaves * Notes::words_a_leaf)})});
  };
  Value start = b.word(0);
  auto variable = taker.starts.begin();
  for (const auto [resource, header_leaves, element_leaves] : notes.watched) {
    b.store(*variable++, start);
    start = after(start, b.word(1), header_leaves);
    if (element_leaves == 0) continue;
    Value array = module.bindings[resource];
    if (const std::size_t members = array->type->element->members.size(); members > 0)
      array = b.member(array, static_cast<u32>(members - 1));
    start = after(start, b.apply(Op::array_length, {array}), element_leaves);
  }
  if (notes.pool > 0) {
    Value turn = b.apply(Op::remainder, {group, b.word(notes.pool)});
    b.store(*variable, after(start, turn, notes.workgroup_leaves));
  }
  entry.body.insert(entry.body.begin(), prologue.begin(), prologue.end());
}

}  // namespace

u64 leaves_in(const Type& type) {
  if (type.is_plain() || type.is(Type::Kind::atomic)) return 1;
  if (type.members.empty()) return std::max(type.count, 1U) * leaves_in(*type.element);
  u64 count = 0;
  for (const Type::Member& member : type.members) count += leaves_in(*member.type);
  return count;
}

Value NoteTaker::call(Builder& builder, std::string_view name, Values arguments) {
  Function& callee = linker_.link(**std::ranges::find(offered_, name, &Function::name));
  return builder.call(callee, std::move(arguments));
}

Value NoteTaker::add_site(Builder& builder, Site site) {
  notes.sites.push_back(std::move(site));
  return builder.word(notes.sites.size() - 1);
}

bool leaves_notes(const Module& module) {
  bool found = false;
  for (const Function* function : ir::functions_of(module)) {
    ir::each_instruction(function->body, [&](const Instruction& one) {
      found |= one.is(Op::print) || one.is(Op::assert_);
    });
  }
  return found;
}

void take_notes(Module& module, NoteTaker& taker) {
  for (const Function* function : ir::functions_of(module)) {
    ir::each_instruction(function->body, [&](const Instruction& print) {
      if (!print.is(Op::print)) return;
      u32 words = Notes::line_heading_words;
      for (Value value : print.operands) words += words_in(*value->type);
      taker.notes.line_words = std::max(taker.notes.line_words, words);
    });
  }
  ir::rewrite(module, [&](Builder& b, Instruction& one) -> Value {
    if (one.is(Op::print)) {
      print_line(b, one, taker);
    } else if (one.is(Op::assert_)) {
      Value site = taker.add_site(b, {Site::Kind::assertion, one.span});
      taker.call(b, "check", {one.operands[0], site, b.zero(b.types().vector(Scalar::u32, 2))});
    } else {
      return &one;
    }
    return nullptr;
  });
  if (!taker.notes.sites.empty()) add_prologue(module, taker);
}

}  // namespace quire::passes
