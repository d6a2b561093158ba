// The author's ids are passed as arguments, never through private variables, so that Tint's
// uniformity analysis still sees `workgroup_id` and `num_workgroups` as uniform.

#include <algorithm>

#include "rewrite/passes.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

constexpr std::array compute_builtins{
    "global_invocation_id",   "local_invocation_id", "local_invocation_index",
    "num_subgroups",          "num_workgroups",      "subgroup_id",
    "subgroup_invocation_id", "subgroup_size",       "workgroup_id"};

/// Statements that set `quire_start`, the block's first workgroup, and `quire_left`, the number
/// that remain along x from there, or return if the block is one too many.
std::string locate_block(const Shape& shape) {
  const u32 per_block = shape.merge * shape.repeats;
  switch (shape.layout) {
    case Layout::line:
      return fmt::format(R"(
        let quire_number = quire_block.x + quire_block.y * quire_blocks.x;
        if quire_number >= quire_job.blocks {{ return; }}
        let quire_start = vec3u(quire_job.first.x + quire_number * {0}u, 0, 0);
        let quire_left = quire_job.count - quire_number * {0}u;)",
                         per_block);
    case Layout::box:
      return fmt::format(R"(
        let quire_start = quire_job.first + quire_block * vec3u({0}, 1, 1);
        let quire_left = quire_job.count - quire_block.x * {0}u;)",
                         per_block);
    case Layout::indirect: break;
  }
  // A row of the author's grid is cut into rows of blocks, which are numbered through y and z.
  return R"(
    let quire_cuts = (quire_total.x - 1) / quire_blocks.x + 1;
    let quire_number = quire_block.y + quire_block.z * quire_blocks.y;
    let quire_row = quire_number / quire_cuts;
    let quire_skipped = quire_number % quire_cuts * quire_blocks.x;
    let quire_start = vec3u(quire_skipped + quire_block.x, quire_row % quire_total.y, quire_row / quire_total.y);
    if quire_block.x >= quire_total.x - quire_skipped || quire_start.z >= quire_total.z { return; })";
}

class Wrapper {
 public:
  Wrapper(const Module& module, const Entry& entry, const Facts& facts, const Shape& shape)
      : module_(module),
        entry_(entry),
        facts_(facts),
        shape_(shape),
        inputs_(inputs_of(module, entry)) {}

  [[nodiscard]] std::string text(std::string_view prologue) const {
    std::string passed_on;
    for (const Input& input : inputs_) {
      if (is_per_subgroup(input))
        passed_on += fmt::format(", @builtin({0}) quire_{0}: u32", input.builtin);
    }
    const auto [x, y, z] = entry_.size;
    std::string body = locate_block(shape_) + std::string(prologue);
    body += shape_.merge == 1
                ? "let quire_local = quire_thread;"
                : fmt::format("let quire_local = vec3u(quire_thread.x % {}u, quire_thread.yz);", x);
    std::string calls;
    for (u32 repeat = 0; repeat < shape_.repeats; ++repeat) {
      for (u32 r = 0; r < shape_.resources.size(); ++r) {
        if (!shape_.resources[r].preloaded) continue;
        body += fmt::format("let quire_early{0}_{1} = quire_fetch{0}({2});", r, repeat,
                            own_index(r, repeat * shape_.merge));
        calls += fmt::format("quire_held{0} = quire_early{0}_{1};", r, repeat);
      }
      calls += invocation(repeat * shape_.merge);
    }
    body += calls;
    return fmt::format(R"(
      @compute @workgroup_size({}, {}, {})
      fn quire_main(@builtin(workgroup_id) quire_block: vec3u,
                    @builtin(num_workgroups) quire_blocks: vec3u,
                    @builtin(local_invocation_id) quire_thread: vec3u,
                    @builtin(local_invocation_index) quire_thread_index: u32 {}) {{ {} }})",
                       x * shape_.merge, y, z, passed_on, body);
  }

 private:
  static bool is_per_subgroup(const Input& input) {
    return input.builtin.find("subgroup") != std::string_view::npos;
  }

  /// The one index that a thread uses in a preloaded array.
  [[nodiscard]] std::string own_index(u32 resource, u32 skipped) const {
    const Linear index = facts_.resources[resource].reach.value();
    const i64 width = entry_.size[0];
    // What is left of the workgroup's term, once the thread's has run on across the block.
    const i64 jump = index.per_group - index.per_thread * width;
    return fmt::format(
        "(quire_start.x + {}u) * {}u + quire_thread.x * {}u + quire_thread.x / {}u * {}u + {}u",
        skipped, static_cast<u32>(index.per_group), static_cast<u32>(index.per_thread), width,
        static_cast<u32>(jump), static_cast<u32>(index.low));
  }

  /// The call for the workgroups that come `skipped` after the block's first.
  [[nodiscard]] std::string invocation(u32 skipped) const {
    const std::string group =
        shape_.merge == 1 ? fmt::format("{}u", skipped)
                          : fmt::format("{}u + quire_thread.x / {}u", skipped, entry_.size[0]);
    const Decl& function = module_.decls[entry_.function];
    std::string arguments;
    for (const Decl& parameter : function.members) {
      std::string values;
      for (const Input& input : inputs_) {
        if (input.parameter == &parameter) values += value(input, skipped, group) + ",";
      }
      const bool is_struct = parameter.attribute("builtin") == nullptr;
      arguments +=
          is_struct ? fmt::format("{}({}),", parameter.symbol->type->name, values) : values;
    }
    const std::string call = fmt::format("{}({});", function.name, arguments);
    const bool full = shape_.interior || shape_.merge * shape_.repeats == 1;
    return full ? call : fmt::format("if {} < quire_left {{ {} }}", group, call);
  }

  [[nodiscard]] std::string value(const Input& input, u32 skipped, const std::string& group) const {
    const auto [x, y, z] = entry_.size;
    const std::string_view name = input.builtin;
    if (name == "global_invocation_id") {
      return fmt::format("(quire_start + vec3u({}, 0, 0)) * vec3u({}, {}, {}) + quire_thread",
                         skipped, x, y, z);
    }
    if (name == "workgroup_id") return fmt::format("quire_start + vec3u({}, 0, 0)", group);
    if (name == "num_workgroups")
      return shape_.layout == Layout::indirect ? "quire_total" : "quire_job.total";
    if (name == "local_invocation_id") return "quire_local";
    if (name == "local_invocation_index") {
      if (shape_.merge == 1) return "quire_thread_index";
      return fmt::format("quire_local.x + {}u * (quire_local.y + {}u * quire_local.z)", x, y);
    }

    return fmt::format("quire_{}", name);
  }

  const Module& module_;
  const Entry& entry_;
  const Facts& facts_;
  const Shape& shape_;
  std::vector<Input> inputs_;
};

}  // namespace

std::optional<u32> Entry::resource_of(const Expr& reference) const {
  const Symbol* variable = syntax::root_of(reference).symbol;
  if (variable == nullptr || variable->space < syntax::Space::uniform) return std::nullopt;
  return static_cast<u32>(std::ranges::find(resources, variable->global) - resources.begin());
}

std::vector<Input> inputs_of(const Module& module, const Entry& entry) {
  std::vector<Input> inputs;
  for (const Decl& parameter : module.decls[entry.function].members) {
    const auto structure = std::ranges::find_if(module.decls, [&](const Decl& decl) {
      return decl.kind == Decl::Kind::structure && decl.symbol->type == parameter.symbol->type;
    });
    for (const Decl& declaration : structure != module.decls.end() ? std::span(structure->members)
                                                                   : std::span(&parameter, 1)) {
      const syntax::Attribute* builtin = declaration.attribute("builtin");
      if (builtin == nullptr || builtin->arguments.size() != 1) {
        module.source->fail(declaration.span, "an input of a compute entry point needs @builtin");
      }
      const std::string_view name = builtin->arguments[0].text;
      if (std::ranges::find(compute_builtins, name) == compute_builtins.end()) {
        module.source->fail(builtin->span, "a compute entry point has no builtin '{}'", name);
      }
      if (std::ranges::find(inputs, name, &Input::builtin) != inputs.end()) {
        module.source->fail(builtin->span, "the builtin '{}' is taken twice", name);
      }
      inputs.push_back({&parameter, &declaration, name});
    }
  }
  return inputs;
}

void wrap_entry(Module& module, const Entry& entry, const Facts& facts, const Shape& shape,
                std::string_view prologue) {
  const std::string wrapper = Wrapper(module, entry, facts, shape).text(prologue);
  Decl& function = module.decls[entry.function];
  std::erase_if(function.attributes, [](const auto& a) { return a.name != "diagnostic"; });
  for (Decl& parameter : function.members) parameter.attributes.clear();
  append_declarations(module, wrapper);
}

}  // namespace quire::rewrite
