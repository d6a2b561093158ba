// Runs the passes.
#pragma once

#include <functional>

#include "analysis/facts.hpp"
#include "passes/notes.hpp"
#include "passes/shape.hpp"

namespace quire::passes {

/// Told of the module after each pass.
using Observer = std::function<void(std::string_view pass, const ir::Module&)>;

/// Comes first, for a module that `leaves_notes` or is to be sanitized. `library` is notes.wgsl.
Notes add_notes(ir::Module& module, const ir::Module& library, bool sanitize,
                const Observer& observer);

/// Whether it has a `print` or an `assert`.
bool leaves_notes(const ir::Module& module);

/// All that does not depend on the job.
analysis::Facts prepare(ir::Module& module, const Capabilities& device, const Observer& observer);

/// From a module that is prepared to one that is ready to be written.
void specialize(ir::Module& module, const analysis::Facts& facts, const Shape& shape,
                const Capabilities& device, bool is_sanitized, const Observer& observer);

/// From a module whose bindings are `slots` to what SPIR-V can say. A browser's build lacks it.
void raise_for_spirv(ir::Module& module, std::span<const Slot> slots, const Capabilities& device,
                     const Observer& observer);

}  // namespace quire::passes
