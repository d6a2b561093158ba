#include "runtime/job/pipelines.hpp"

#include "plan/warnings.hpp"

namespace quire::runtime {

Task<std::shared_ptr<backend::Pipeline>> Pipelines::compile(Context& context,
                                                            const syntax::Printed& shader,
                                                            std::span<const SlotKind> slots,
                                                            Error::Kind blame) const {
  const backend::Compiled compiled = co_await context.compile(shader.text, slots);
  if (compiled.error) {
    throw as_kind(blame, program_.source().error(shader.origin(compiled.error->position),
                                                 compiled.error->message));
  }
  co_return compiled.pipeline;
}

Task<> Pipelines::validate(Context& context) {
  co_await compile(context, program_.portable(), {}, Error::Kind::source);
  warn(context, plan::warnings_for(program_, context.capabilities));
}

Task<std::shared_ptr<backend::Pipeline>> Pipelines::pipeline(Context& context,
                                                             const rewrite::Shape& shape) {
  if (const auto found = pipelines_.find(shape); found != pipelines_.end()) co_return found->second;
  std::vector<SlotKind> kinds;
  for (const rewrite::Slot& slot : program_.slots(shape)) kinds.push_back(slot.kind);
  const syntax::Printed shader = program_.shader(shape);
  // The source has been validated, but not with the values of its overrides.
  const bool may_be_authors = author_ == Author::user && !program_.entry_point().overrides.empty();
  const std::shared_ptr<backend::Pipeline> built = co_await compile(
      context, shader, kinds, may_be_authors ? Error::Kind::source : Error::Kind::internal);
  co_return pipelines_[shape] = built;
}

void Pipelines::warn(Context& context, const std::vector<plan::Warning>& warnings) {
  for (const plan::Warning& warning : warnings) {
    if (author_ == Author::quire || !warned_.insert(warning.cause).second) continue;
    context.scheduler.caller()->warnings.emplace_back(
        program_.source().error({}, warning.text).what());
  }
}

}  // namespace quire::runtime
