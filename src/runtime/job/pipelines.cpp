#include "runtime/job/pipelines.hpp"

#include "plan/warnings.hpp"
#include "support/trace.hpp"

namespace quire::runtime {

namespace {

/// Sizes may come without end. To drop older shaders would have them compiled again and again.
constexpr std::size_t most_with_sizes = 128;

}  // namespace

void Pipelines::warn_of_source(Context& context) {
  for (const wgsl::Warning& warning : program_.warnings())
    context.scheduler.caller()->warnings.push_back(warning.text);
  warn(context, plan::warnings_for(program_, context.capabilities));
}

const std::shared_ptr<Pipelines>& Pipelines::sanitized() {
  if (sanitized_) return sanitized_;
  const trace::Span span("compile", program_.entry_point().name);
  sanitized_ = std::make_shared<Pipelines>(program_.sanitized(), author_);
  sanitized_->forced = forced;
  sanitized_->warned_ = warned_;
  return sanitized_;
}

Build Pipelines::build(Context& context, const passes::Shape& shape) {
  if (const auto found = builds_.find(shape); found != builds_.end() && !has_failed(found->second))
    return found->second;
  // A trace also names the pipeline after this.
  const trace::Span span("write shader", program_.entry_point().name);
  const auto began = std::chrono::steady_clock::now();
  const Shader shader = program_.shader(shape);
  const Seconds writing = std::chrono::steady_clock::now() - began;
  ++context.stats.pipelines_compiled;
  if (shape.has_sizes()) ++with_sizes_;
  Build build = builds_[shape] = std::make_shared<Build::element_type>();
  context.backend->compile(
      shader, context.scheduler.callback<backend::Compiled>(
                  [build, writing, slowest = slowest_compile_](backend::Compiled compiled) {
                    *slowest = std::max(*slowest, writing + compiled.time);
                    *build = std::move(compiled);
                  }));
  return build;
}

Seconds Pipelines::tailoring_cost() const {
  return with_sizes_ < most_with_sizes ? *slowest_compile_ : Seconds::max();
}

void Pipelines::warn(Context& context, const std::vector<plan::Warning>& warnings) {
  for (const plan::Warning& warning : warnings) {
    if (author_ == Author::quire || !warned_->insert(warning.cause).second) continue;
    context.scheduler.caller()->warnings.emplace_back(
        program_.source().error({}, warning.text).what());
  }
}

}  // namespace quire::runtime
