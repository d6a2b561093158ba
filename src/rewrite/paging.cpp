// Each access becomes a call of a small function that is made for its array, its path into the
// element and its operation. A call is an expression, so this works anywhere, and WGSL's order of
// evaluation carries over to the arguments. A store through a path touches nothing else.

#include <map>
#include <set>

#include "rewrite/passes.hpp"
#include "syntax/builtins.hpp"
#include "syntax/parser.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

using syntax::Scalar;
using syntax::Type;

struct Access {
  u32 resource = 0;
  /// "load", "store" or the name of an atomic builtin.
  std::string operation;
  const Type* index = nullptr;
  /// From the element to the part that is accessed, and that part's type.
  std::string path;
  const Type* part = nullptr;
  /// The parameters for the path's subscripts.
  std::string subscripts;

  auto operator<=>(const Access&) const = default;
};

constexpr std::string_view fault_declarations = R"(
struct quire_Fault { happened: atomic<u32>, which: u32, span: vec2u, index: vec2u }
fn quire_report(which: u32, span: vec2u, index: vec2u) {
  if atomicExchange(&quire_fault.happened, 1u) == 0u {
    quire_fault.which = which;
    quire_fault.span = span;
    quire_fault.index = index;
  }
})";

class Pager {
 public:
  Pager(Module& module, const Entry& entry, const Shape& shape)
      : module_(module), entry_(entry), shape_(shape) {}

  void run(const std::vector<Slot>& slots) {
    for (Decl& decl : module_.decls) {
      for (Stmt& block : decl.body) syntax::each_stmt(block, [&](Stmt& stmt) { statement(stmt); });
    }
    std::string text = parameters();
    if (shape_.checked) text += fault_declarations;
    for (std::size_t binding = 0; binding < slots.size(); ++binding) {
      text += fmt::format("@group(0) @binding({}) {};", binding, variable(slots[binding]));
    }
    for (const std::string& type : exchanges_) {
      text += fmt::format("struct quire_Exchange_{0} {{ old_value: {0}, exchanged: bool }}", type);
    }
    for (u32 r = 0; r < entry_.resources.size(); ++r) {
      if (!shape_.resources[r].preloaded) continue;
      text += fmt::format(
          "var<private> quire_held{0}: {1}; fn quire_fetch{0}(quire_index: u32) -> {1} {{ return "
          "{2}[{3}]; }}",
          r, symbol(r).type->runtime_array()->element->name, page(r, 0), position(r));
    }
    text += accessors_;
    for (const std::size_t place : entry_.resources) module_.decls[place].name.clear();
    append_declarations(module_, text);
  }

 private:
  [[nodiscard]] const Symbol& symbol(u32 resource) const {
    return *module_.decls[entry_.resources[resource]].symbol;
  }

  [[nodiscard]] std::string parameters() const {
    std::string members = "first: vec3u, count: u32, total: vec3u, blocks: u32,";
    for (u32 r = 0; r < entry_.resources.size(); ++r) {
      if (symbol(r).type->runtime_array() == nullptr) continue;
      members += fmt::format("length_{0}: u32, offset_{0}: u32,", symbol(r).name);
    }
    return fmt::format("const quire_interior = {}; struct quire_Job {{ {} }}", shape_.interior,
                       members);
  }

  [[nodiscard]] std::string variable(const Slot& slot) const {
    const char* space = slot.kind == SlotKind::read_write ? "storage, read_write"
                        : slot.kind == SlotKind::read     ? "storage, read"
                                                          : "uniform";
    const auto declare = [&](std::string_view name, std::string_view type) {
      return fmt::format("var<{}> {}: {}", space, name, type);
    };
    switch (slot.role) {
      case Slot::Role::parameters: return declare("quire_job", "quire_Job");
      case Slot::Role::indirect_count: return declare("quire_total", "vec3u");
      case Slot::Role::fault: return declare("quire_fault", "quire_Fault");
      case Slot::Role::whole:
        return declare(symbol(slot.resource).name, symbol(slot.resource).type->name);
      case Slot::Role::page: break;
    }
    return declare(page(slot.resource, slot.page),
                   symbol(slot.resource).type->runtime_array()->name);
  }

  /// An expression for one bound page of an array.
  [[nodiscard]] std::string page(u32 resource, u32 number) const {
    const u32 owner = shape_.resources[resource].shares.value_or(resource);
    const Symbol& array = symbol(owner);
    if (array.type->header_bytes() == 0 || shape_.resources[owner].split_header) {
      return fmt::format("quire_page{}_{}", number, array.name);
    }
    return array.name + "." + array.type->members.back().name;
  }

  void statement(Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::assignment && element_in(stmt.exprs[0]) != nullptr) {
      expression(stmt.exprs[1]);
      Expr call = accessor_call("store", stmt.exprs[0], std::span(stmt.exprs).subspan(1));
      stmt = {.kind = Stmt::Kind::call, .span = stmt.span};
      stmt.exprs.push_back(std::move(call));
      return;
    }
    for (Expr& expr : own_expressions(stmt)) expression(expr);
  }

  void expression(Expr& expr) {
    if (element_in(expr) != nullptr) {
      expr = accessor_call("load", expr, {});
      return;
    }
    const std::string builtin(expr.builtin());
    const bool points = expr.operands.size() > 1 && expr.operands[1].is_unary("&");
    if (points && builtin == "arrayLength") {
      const u32 resource = entry_.resource_of(expr.operands[1].operands[0]).value();
      expr = syntax::parse_expression("quire_job.length_" + symbol(resource).name);
    } else if (points && !builtin.empty() && element_in(expr.operands[1].operands[0]) != nullptr) {
      const std::span values = std::span(expr.operands).subspan(2);
      for (Expr& value : values) expression(value);
      expr = accessor_call(builtin, expr.operands[1].operands[0], values);
    } else {
      for (Expr& operand : expr.operands) expression(operand);
    }
  }

  Expr accessor_call(const std::string& operation, Expr& reference, std::span<Expr> values) {
    Access access;
    access.resource = entry_.resource_of(reference).value();
    access.operation = operation;
    access.part = reference.type->is(Type::Kind::atomic) ? reference.type->element : reference.type;
    std::vector<Expr> arguments;
    follow_path(reference, access, arguments);
    for (Expr& argument : arguments) expression(argument);
    std::ranges::move(values, std::back_inserter(arguments));
    if (shape_.checked) {
      arguments.push_back(syntax::parse_expression(
          fmt::format("vec2u({}, {})", reference.span.begin, reference.span.end)));
    }
    const auto [place, added] = names_.try_emplace(access);
    if (added) {
      place->second =
          fmt::format("quire_{}{}_{}", operation, names_.size(), symbol(access.resource).name);
      accessors_ += accessor(place->second, access, values.size());
      if (accessors_.size() > syntax::limit::source_bytes / 2) {
        module_.source->fail(reference.span,
                             "the code that picks pages is over the limit of {} bytes",
                             syntax::limit::source_bytes / 2);
      }
    }
    return make_call(place->second, std::move(arguments), reference.span);
  }

  void follow_path(Expr& link, Access& access, std::vector<Expr>& arguments) const {
    if (!is_element(link)) follow_path(link.operands[0], access, arguments);
    if (link.kind == Expr::Kind::member) {
      access.path += "." + link.text;
      return;
    }
    Expr& subscript = link.operands[1];
    const bool has_type = subscript.type != nullptr && !is_abstract(subscript.type->scalar);
    const Type* type = has_type ? subscript.type : module_.semantics->types.scalar(Scalar::u32);
    if (is_element(link)) {
      access.index = type;
    } else if (subscript.stage == syntax::Stage::constant && evaluate_integer(subscript)) {
      access.path += fmt::format("[{}]", evaluate_integer(subscript).value_or(0));
      return;
    } else {
      access.path += fmt::format("[quire_sub{}]", arguments.size());
      access.subscripts += fmt::format(", quire_sub{}: {}", arguments.size(), type->name);
    }
    arguments.push_back(std::move(subscript));
  }

  /// From `quire_index` to a position in the bound pages.
  [[nodiscard]] std::string position(u32 resource) const {
    return "u32(quire_index)" + (shape_.resources[resource].offset
                                     ? " + quire_job.offset_" + symbol(resource).name
                                     : "");
  }

  [[nodiscard]] std::string in_range(const Access& access) const {
    const std::string length = "quire_job.length_" + symbol(access.resource).name;
    switch (access.index->scalar) {
      case Scalar::u32: return "quire_index < " + length;
      case Scalar::i32: return fmt::format("quire_index >= 0 && u32(quire_index) < {}", length);
      default: return fmt::format("u64(quire_index) < u64({})", length);
    }
  }

  /// The index as the two words of an i64.
  static std::string_view wide_index(Scalar scalar) {
    switch (scalar) {
      case Scalar::u32: return "vec2u(quire_index, 0)";
      case Scalar::i32: return "vec2u(u32(quire_index), u32(quire_index >> 31))";
      default: return "vec2u(u32(quire_index), u32(quire_index >> 32))";
    }
  }

  /// Statements that do the operation on `place`. `take` is what its result, if any, comes after.
  [[nodiscard]] static std::string perform(const Access& access, const std::string& place,
                                           const std::string& values, std::string_view take) {
    const std::string& operation = access.operation;
    if (operation == "load") return fmt::format("{} {};", take, place);
    if (operation == "store") return fmt::format("{} = quire_operand0;", place);
    const std::string call = fmt::format("{}(&{}{})", operation, place, values);
    if (operation == "atomicStore") return call + ";";
    if (operation != "atomicCompareExchangeWeak") return fmt::format("{} {};", take, call);
    return fmt::format(
        "let quire_r = {}; {} quire_Exchange_{}(quire_r.old_value, quire_r.exchanged);", call, take,
        access.part->name);
  }

  /// `result` is the type to return, if any.
  [[nodiscard]] std::string on_page(const Access& access, const std::string& values,
                                    const std::string& result) const {
    const ResourceShape& shape = shape_.resources[access.resource];
    if (shape.pages == 1) {
      return perform(access, page(access.resource, 0) + "[quire_at]" + access.path, values,
                     "return");
    }
    std::string text = fmt::format("let quire_within = quire_at & {}u; switch quire_at >> {}u {{",
                                   (u64{1} << shape.page_shift) - 1, shape.page_shift);
    // No case returns: each that did would nest the rest deeper, as `branch_depth` explains.
    for (u32 number = 0; number < shape.pages; ++number) {
      const std::string place = page(access.resource, number) + "[quire_within]" + access.path;
      text += number + 1 == shape.pages ? "default" : fmt::format("case {}u", number);
      text += "{" + perform(access, place, values, "quire_result =") + "}";
    }
    if (result.empty()) return text + "}";
    return fmt::format("var quire_result: {}; {} }} return quire_result;", result, text);
  }

  std::string accessor(const std::string& name, const Access& access, std::size_t value_count) {
    const ResourceShape& shape = shape_.resources[access.resource];
    std::string parameters = "quire_index: " + access.index->name + access.subscripts;
    std::string values;
    for (std::size_t i = 0; i < value_count; ++i) {
      parameters += fmt::format(", quire_operand{}: {}", i, access.part->name);
      values += fmt::format(", quire_operand{}", i);
    }
    if (shape_.checked) parameters += ", quire_span: vec2u";

    std::string result = access.part->name;
    std::string zero = result + "()";
    if (access.operation == "store" || access.operation == "atomicStore") {
      result = zero = "";
    } else if (access.operation == "atomicCompareExchangeWeak") {
      // As if memory held zero. Were it never to succeed, the usual retry loop would never end.
      exchanges_.insert(result);
      result = "quire_Exchange_" + result;
      zero = result + "(0, quire_operand0 == 0)";
    }

    std::string body = fmt::format("let quire_at = {};", position(access.resource));

    if (shape.preloaded && access.operation == "load") {
      body = fmt::format("return quire_held{}{};", access.resource, access.path);
    } else if (!shape.guarded) {
      body += on_page(access, values, result);
    } else if (access.operation == "load" && access.part->is_plain() && shape.pages == 1 &&
               !shape_.checked) {
      // WebGPU makes the load harmless, and without a branch it can overlap with others.
      body += fmt::format("return select({}, {}[quire_at]{}, {});", zero, page(access.resource, 0),
                          access.path, in_range(access));
    } else {
      const std::string report = fmt::format("quire_report({}, quire_span, {});", access.resource,
                                             wide_index(access.index->scalar));
      body = fmt::format("if !({}) {{ {} return {}; }} {} {}", in_range(access),
                         shape_.checked ? report : "", zero, body, on_page(access, values, result));
    }
    return fmt::format("fn {}({}) {} {} {{ {} }}", name, parameters, result.empty() ? "" : "->",
                       result, body);
  }

  Module& module_;
  const Entry& entry_;
  const Shape& shape_;
  std::map<Access, std::string> names_;
  std::string accessors_;
  std::set<std::string> exchanges_;
};

}  // namespace

void page_arrays(Module& module, const Entry& entry, const Shape& shape,
                 const std::vector<Slot>& slots) {
  Pager(module, entry, shape).run(slots);
  std::erase_if(module.decls, [](const Decl& decl) { return decl.name.empty(); });
}

}  // namespace quire::rewrite
