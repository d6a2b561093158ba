#include "runtime/pipelines.hpp"

namespace quire::runtime {

Task<std::shared_ptr<backend::Pipeline>> Pipelines::compile(Context& context,
                                                            const wgsl::Printed& shader,
                                                            std::span<const SlotKind> slots) const {
  const backend::Compiled compiled = co_await context.compile(shader.text, slots);
  if (compiled.error) {
    throw program_.source().error(shader.origin(compiled.error->position), compiled.error->message);
  }
  co_return compiled.pipeline;
}

Task<> Pipelines::validate(Context& context) const {
  co_await compile(context, program_.portable(), {});
}

Task<const Pipelines::Variant*> Pipelines::variant(Context& context, const rewrite::Shape& shape) {
  if (const auto found = variants_.find(shape); found != variants_.end()) co_return &found->second;
  Variant variant{nullptr, program_.slots(shape)};
  std::vector<SlotKind> kinds;
  kinds.reserve(variant.slots.size());
  for (const rewrite::Slot& slot : variant.slots) kinds.push_back(slot.kind);
  const wgsl::Printed shader = program_.shader(shape);
  variant.pipeline = co_await compile(context, shader, kinds);
  co_return &variants_.emplace(shape, std::move(variant)).first->second;
}

}  // namespace quire::runtime
