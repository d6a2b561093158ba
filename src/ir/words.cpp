#include "ir/words.hpp"

#include <algorithm>
#include <vector>

namespace quire::ir {

namespace {

/// `text` has a space after each word. The lists below are sorted.
std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (; !text.empty(); text.remove_prefix(words.back().size() + 1)) {
    words.push_back(text.substr(0, text.find(' ')));
  }
  return words;
}

}  // namespace

bool is_keyword(std::string_view word) {
  static const std::vector keywords = words_in(
      "_ alias break case const const_assert continue continuing default diagnostic discard "
      "else enable false fn for if let loop override requires return struct switch true var "
      "while ");
  return std::ranges::binary_search(keywords, word);
}

bool is_reserved(std::string_view word) {
  static const std::vector reserved = words_in(
      "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
      "become cast catch class co_await co_return co_yield coherent column_major common compile "
      "compile_fragment concept const_cast consteval constexpr constinit crate debugger "
      "decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends "
      "extern external fallthrough filter final finally friend from fxgroup get goto "
      "groupshared highp impl implements import inline instanceof interface layout lowp macro "
      "macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept "
      "noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator "
      "package packoffset partition pass patch pixelfragment precise precision premerge priv "
      "protected pub public readonly ref regardless register reinterpret_cast require resource "
      "restrict self set shared sizeof smooth snorm static static_assert static_cast std "
      "subroutine super target template this thread_local throw trait try type typedef typeid "
      "typename typeof union unless unorm unsafe unsized use using varying virtual volatile "
      "wgsl where with writeonly yield ");
  return std::ranges::binary_search(reserved, word);
}

}  // namespace quire::ir
