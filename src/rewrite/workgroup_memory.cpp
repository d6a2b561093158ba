#include <functional>
#include <numeric>

#include "rewrite/passes.hpp"

namespace quire::rewrite {

namespace {

using syntax::Type;

/// `pieces` is a reference with a gap for each array's subscript, and `counts` are those arrays'
/// sizes. All threads share the work, with neighbours on neighbouring elements.
void zero(const Type& type, std::vector<std::string> pieces, std::vector<u64> counts, u32 threads,
          std::string& text) {
  if (type.is(Type::Kind::array)) {
    pieces.emplace_back();
    counts.push_back(type.count);
    return zero(*type.element, std::move(pieces), std::move(counts), threads, text);
  }
  for (const Type::Member& member : type.members) {
    std::vector<std::string> longer = pieces;
    longer.back() += "." + member.name;
    zero(*member.type, std::move(longer), counts, threads, text);
  }
  if (!type.members.empty()) return;

  const u64 total = std::reduce(counts.begin(), counts.end(), u64{1}, std::multiplies());
  std::string place = pieces[0];
  u64 inner = total;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    inner /= counts[i];
    place += fmt::format("[quire_i{}{}]{}", inner > 1 ? fmt::format(" / {}u", inner) : "",
                         i > 0 ? fmt::format(" % {}u", counts[i]) : "", pieces[i + 1]);
  }
  const std::string store = type.has_atomic ? fmt::format("atomicStore(&{}, 0);", place)
                                            : fmt::format("{} = {}();", place, type.name);
  // naga guards each loop against running forever, which costs more than the stores.
  constexpr u64 most_unrolled = 32;
  if (total > most_unrolled * threads) {
    text += fmt::format(
        "for (var quire_i = quire_thread_index; quire_i < {}u; quire_i += {}u) {{ {} }}", total,
        threads, store);
    return;
  }
  for (u64 first = 0; first < total; first += threads) {
    text +=
        fmt::format("if quire_thread_index < {}u {{ let quire_i = quire_thread_index + {}u; {} }}",
                    total - first, first, store);
  }
}

}  // namespace

std::string zero_workgroup_memory(const Module& module, u32 threads) {
  std::string text;
  for (const Decl& decl : module.decls) {
    if (decl.symbol == nullptr || decl.symbol->space != syntax::Space::workgroup) continue;
    const Type& type = *decl.symbol->type;
    if (type.is(Type::Kind::array) && type.count == 0) {
      module.source->fail(decl.span, "the size of '{}' could not be worked out", decl.name);
    }
    zero(type, {decl.name}, {}, threads, text);
  }
  return text.empty() ? text : text + "workgroupBarrier();";
}

}  // namespace quire::rewrite
