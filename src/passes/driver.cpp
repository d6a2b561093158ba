#include "passes/driver.hpp"

#include "passes/note_taker.hpp"

namespace quire::passes {

namespace {

auto runner(Module& module, const Observer& observer) {
  return [&](std::string_view name, const auto& pass, const auto&... arguments) {
    pass(module, arguments...);
    if (observer) observer(name, module);
  };
}

}  // namespace

Notes add_notes(Module& module, const Module& library, bool sanitize, const Observer& observer) {
  NoteTaker taker(module, library);
  const auto run = [&](std::string_view name, void (*pass)(Module&, NoteTaker&)) {
    pass(module, taker);
    if (observer) observer(name, module);
  };
  if (sanitize) {
    // While a pointer that is passed is still indexed where the author did it.
    run("check_operations", check_operations);
    specialize_pointers(module);
    run("watch_memory", watch_memory);
  }
  run("take_notes", take_notes);
  return std::move(taker.notes);
}

analysis::Facts prepare(Module& module, const Capabilities& device, const Observer& observer) {
  const auto run = runner(module, observer);

  // All that follows must see which variable an access is to.
  run("specialize_pointers", specialize_pointers);
  run("remove_unused", remove_unused);
  // Before analysis, which measures how deep branches nest.
  run("shorten_chains", shorten_chains);

  // While the arithmetic is still the author's.
  analysis::Facts facts = analysis::analyze(module);

  // WGSL's meaning. The passes after these make only indices that are in range.
  run("define_arithmetic", define_arithmetic);
  run("clamp_indices", clamp_indices);
  run("simplify_textures", simplify_textures);
  // Before any pass makes sums of its own, or copies code for the shape of a job.
  if (device.takes_spirv()) run("fuse_multiply_adds", fuse_multiply_adds);

  // The plain subset that every compiler of WGSL gets right.
  run("emulate_float_atomics", emulate_float_atomics, device.floats);
  run("widen_workgroup_bools", widen_workgroup_bools);
  run("simplify_builtins", simplify_builtins);

  if (device.misrounds_doubles) run("round_doubles_by_floor", round_doubles_by_floor);
  if (device.dialect == Dialect::naga) run("adapt_to_naga", adapt_to_naga);
  // Only browsers zero it themselves.
  if (device.dialect != Dialect::tint) run("zero_workgroup_memory", zero_workgroup_memory);
  return facts;
}

void specialize(Module& module, const analysis::Facts& facts, const Shape& shape,
                const Capabilities& device, bool is_sanitized, const Observer& observer) {
  const auto run = runner(module, observer);
  const auto unroll = [&] {
    // Each access that is watched is long, and lavapipe takes minutes over a few dozen.
    if (!is_sanitized) run("unroll_loops", unroll_loops, device.dialect);
  };
  if (shape.interior) run("assume_interior", assume_interior, facts);
  Overlapped overlapped;
  Value unknown_one = nullptr;
  if (device.takes_spirv()) {
    // First, so that the loop around a short one becomes innermost.
    unroll();
    // After that, so that what follows from the author's own counters is still worked out early.
    run("hide_inexact_operands",
        [&](Module& whole) { unknown_one = hide_inexact_operands(whole, device); });
    if (shape.has_sizes()) {
      run("assume_sizes", assume_sizes, shape);
      unroll();
    }
    // While a load still shows which array it is from.
    if (!shape.checked)
      run("overlap_loads", [&](Module& whole) { overlapped = overlap_loads(whole, shape); });
  }
  Paged paged;
  run("page_arrays",
      [&](Module& whole) { paged = page_arrays(whole, shape, overlapped, device.dialect); });
  run("guard_texels", guard_texels, paged);
  run("wrap_entry", wrap_entry, facts, shape, paged, unknown_one);
  // After `overlap_loads`, which takes code out from under the conditions that keep it in range.
  run("remove_needless_guards", remove_needless_guards);
  // After all that needs to know a step.
  if (device.takes_spirv()) run("hide_wrapping_steps", hide_wrapping_steps, paged);
  // Before unrolling, which has a budget.
  run("remove_unused", remove_unused);
  if (device.dialect == Dialect::naga) unroll();
}

#ifndef __EMSCRIPTEN__
void raise_for_spirv(Module& module, std::span<const Slot> slots, const Capabilities& device,
                     const Observer& observer) {
  const auto run = runner(module, observer);
  run("guard_last_arrays", guard_last_arrays);
  // After all that reasons about indices.
  if (device.loads_after_break) run("scatter_uniform_indices", scatter_uniform_indices);
  run("bind_by_address", bind_by_address, slots, device.push_bytes);

  // Last, so that the passes above may use all that WGSL has.
  run("expand_builtins", expand_builtins);
  run("match_operand_shapes", match_operand_shapes);
  run("spill_indexed_values", spill_indexed_values);
  run("remove_unused", remove_unused);
}
#endif

}  // namespace quire::passes
