#include "wgsl/check/names.hpp"

#include <algorithm>
#include <unordered_map>

namespace quire::wgsl::check {

namespace {

using syntax::Declaration;
using syntax::Expression;
using syntax::Statement;

class NameResolver {
 public:
  NameResolver(syntax::Tree& tree, Diagnostics& diagnostics)
      : globals_(tree.declarations), diagnostics_(diagnostics), heights_(globals_.size()) {}

  Names run() {
    for (Declaration& global : globals_) declare(global);
    for (Declaration& global : globals_) {
      names_.dependencies.uses.emplace_back();
      resolve(global);
    }
    for (const Declaration& global : globals_) put_in_order(global, 1);
    return std::move(names_);
  }

 private:
  /// A declaration in scope, with the one of the same name that it hides.
  struct Visible {
    Declaration* declaration;
    Declaration* hidden;
  };

  /// The innermost loop around a statement.
  struct Loop {
    /// Its first `continue`, and the id of the first declaration after that.
    const Statement* jump = nullptr;
    u32 first_skipped = 0;
  };

  void in_scope(auto&& resolve_contents) {
    const std::size_t outer_count = visible_.size();
    const u32 outer_first = std::exchange(first_in_scope_, names_.declaration_count);
    resolve_contents();
    for (; visible_.size() > outer_count; visible_.pop_back()) {
      innermost_[visible_.back().declaration->name] = visible_.back().hidden;
    }
    first_in_scope_ = outer_first;
  }

  void declare(Declaration& declaration) {
    declaration.id = names_.declaration_count++;
    if (declaration.is(Declaration::Kind::const_assert)) return;
    Declaration* hidden = std::exchange(innermost_[declaration.name], &declaration);
    if (hidden != nullptr && hidden->id >= first_in_scope_) {
      diagnostics_.fail(declaration.span, "'{}' is already declared, at {}", declaration.name,
                        diagnostics_.source().locate(hidden->span));
    }
    visible_.push_back({&declaration, hidden});
    skipped_by_.resize(names_.declaration_count);
  }

  [[nodiscard]] Declaration* find(std::string_view name) const {
    const auto found = innermost_.find(name);
    return found == innermost_.end() ? nullptr : found->second;
  }

  void resolve(Expression& expression) {
    const bool is_name = expression.is(Expression::Kind::name);
    if (Declaration* declared = is_name ? find(expression.text) : nullptr) {
      expression.declaration = declared;
      use(*declared, expression.span);
    }

    const bool is_pointer = is_name && expression.text == "ptr";
    const bool is_storage_texture = is_name && expression.text.starts_with("texture_storage_");
    for (std::size_t i = 0; i < expression.operands.size(); ++i) {
      if (is_storage_texture || (is_pointer && i != 1)) {
        resolve_enumerant(expression.operands[i]);
      } else {
        resolve(expression.operands[i]);
      }
    }
  }

  /// Such as `storage` or `read`, which keep their meaning here even where they are hidden.
  void resolve_enumerant(const Expression& word) {
    const Declaration* hiding = word.is(Expression::Kind::name) ? find(word.text) : nullptr;
    if (hiding == nullptr) return;
    diagnostics_.tolerate(Cause::reserved_name,
                          {{word.span, fmt::format("WGSL's own '{}' is hidden here", word.text)},
                           {{hiding->span, "this hides it"}}});
  }

  void use(Declaration& used, ir::Span span) {
    std::vector<u32>& uses = names_.dependencies.uses.back();
    if (used.id < globals_.size() && (uses.empty() || uses.back() != used.id)) {
      uses.push_back(used.id);
    }
    if (const Statement* jump = skipped_by_[used.id]) {
      used.can_be_skipped = true;
      diagnostics_.tolerate(
          Cause::skipped_declaration,
          {{span, fmt::format("the declaration of '{}' can be skipped", used.name)},
           {{jump->span, "this skips it"}}});
    }
  }

  void resolve(syntax::Attributes& attributes) {
    for (syntax::Attribute& attribute : attributes) {
      if (!attribute.takes_expressions()) continue;
      for (Expression& argument : attribute.arguments) resolve(argument);
    }
  }

  void resolve(Declaration& declaration) {
    resolve(declaration.attributes);
    resolve(declaration.result_attributes);
    for (const Expression& qualifier : declaration.qualifiers) resolve_enumerant(qualifier);
    if (declaration.type) resolve(*declaration.type);
    if (declaration.value) resolve(*declaration.value);
    for (Declaration& field : declaration.fields) resolve(field);
    if (declaration.body.empty()) return;
    in_scope([&] {
      for (Declaration& parameter : declaration.fields) declare(parameter);
      for (Statement& statement : declaration.body[0].children) resolve(statement);
    });
  }

  void resolve(Statement& statement) {
    for (Declaration& local : statement.declared) {
      resolve(local);
      declare(local);
    }
    if (statement.is(Statement::Kind::continue_) && loop_.jump == nullptr) {
      loop_ = {&statement, names_.declaration_count};
    }
    if (statement.is(Statement::Kind::continuing)) mark_skipped();

    const bool is_for = statement.is(Statement::Kind::for_);
    const bool is_loop = is_for || statement.is(Statement::Kind::loop);
    const Loop outer = is_loop ? std::exchange(loop_, {}) : Loop{};
    const auto resolve_contents = [&] {
      if (is_for) resolve(statement.children[0]);
      for (Expression& expression : statement.expressions) resolve(expression);
      for (Statement& child : std::span(statement.children).subspan(is_for ? 1 : 0)) resolve(child);
    };
    if (statement.children.empty()) {
      resolve_contents();
    } else {
      in_scope(resolve_contents);
    }
    if (is_loop) loop_ = outer;
  }

  /// A `continuing` block cannot use what the loop's body declares after a `continue`.
  void mark_skipped() {
    if (loop_.jump == nullptr) return;
    for (auto local = visible_.rbegin(); local->declaration->id >= loop_.first_skipped; ++local) {
      skipped_by_[local->declaration->id] = loop_.jump;
    }
  }

  /// Gives the length of the longest chain of declarations that starts with this one.
  u32 put_in_order(const Declaration& global, u32 depth) {
    constexpr u32 in_progress = ~u32{0};
    u32& known = heights_[global.id];
    if (known == in_progress) diagnostics_.fail(global.span, "'{}' depends on itself", global.name);
    if (known != 0) return known;
    known = in_progress;
    u32 height = 1;
    for (const u32 used : names_.dependencies.uses[global.id]) {
      if (depth > ir::limit::chain) break;
      height = std::max(height, put_in_order(globals_[used], depth + 1) + 1);
    }
    if (std::max(height, depth) > ir::limit::chain) {
      diagnostics_.fail(global.span, "'{}' is in a chain of declarations over the limit of {}",
                        global.name, ir::limit::chain);
    }
    names_.dependencies.order.push_back(global.id);
    return known = height;
  }

  std::vector<Declaration>& globals_;
  Diagnostics& diagnostics_;
  Names names_;
  std::unordered_map<std::string_view, Declaration*> innermost_;
  std::vector<Visible> visible_;
  u32 first_in_scope_ = 0;
  Loop loop_;
  std::vector<const Statement*> skipped_by_;
  std::vector<u32> heights_;
};

}  // namespace

std::vector<bool> Dependencies::reached_from(std::span<const u32> roots) const {
  std::vector<bool> reached(order.size());
  for (const u32 root : roots) reached[root] = true;
  for (auto user = order.rbegin(); user != order.rend(); ++user) {
    if (!reached[*user]) continue;
    for (const u32 used : uses[*user]) reached[used] = true;
  }
  return reached;
}

Names resolve_names(syntax::Tree& tree, Diagnostics& diagnostics) {
  return NameResolver(tree, diagnostics).run();
}

}  // namespace quire::wgsl::check
