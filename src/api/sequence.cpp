#include <algorithm>

#include "api/access.hpp"
#include "runtime/job/prepared.hpp"
#include "support/front_ends.hpp"

namespace quire {

using detail::Access;

namespace {

/// `Step` is private to Sequence.
template <class Step>
std::vector<runtime::Call> calls_of(const std::vector<Step>& steps) {
  if (steps.empty()) fail("the sequence has no steps");
  std::vector<runtime::Call> calls;
  calls.reserve(steps.size());
  for (const Step& step : steps)
    calls.push_back(Access::call(step.kernel, step.bindings, step.options));
  return calls;
}

void check_step(std::size_t step, std::size_t count) {
  if (step >= count) fail("there is no step {} in a sequence of {}", step, count);
}

void check_device(const Kernel& kernel, const Kernel& other) {
  if (kernel.device() != other.device()) fail("the kernels of a sequence must be on one device");
}

bool lie_alike(const Type& a, const Type& b) {
  const auto same = [](const Type::Member& x, const Type::Member& y) {
    return x.name == y.name && x.offset == y.offset && lie_alike(*x.type, *y.type);
  };
  return a.kind == b.kind && a.scalar == b.scalar && a.count == b.count && a.stride == b.stride &&
         (!a.element || lie_alike(*a.element, *b.element)) &&
         std::ranges::equal(a.members, b.members, same);
}

void check_kept(const Binding& binding, const Resource& before, const Resource& now) {
  if (Access::kind(binding) == Binding::Kind::uniform && !lie_alike(*before.type, *now.type))
    fail("the new kernel has another layout for '{}', so give its value again", now.name);
}

bool declares(const Kernel& kernel, const std::string& name) {
  return std::ranges::count(kernel.reflection().resources, name, &Resource::name) > 0;
}

bool has_binding(const std::vector<Binding>& bindings, const std::string& name) {
  return std::ranges::count(bindings, name, Access::name) > 0;
}

/// Adds to `bindings` those of `earlier` that still serve.
void carry_over(const Kernel& before, const std::vector<Binding>& earlier, const Kernel& kernel,
                std::vector<Binding>& bindings) {
  for (const Binding& binding : earlier) {
    const std::string& name = Access::name(binding);
    if (has_binding(bindings, name) || !declares(kernel, name)) continue;
    check_kept(binding, before.resource(name), kernel.resource(name));
    bindings.push_back(binding);
  }
  for (const std::string& name : kernel.entry_point().resources) {
    if (!has_binding(bindings, name))
      fail("the new kernel uses '{}', so give a binding for it", name);
  }
}

}  // namespace

std::size_t Sequence::add(Kernel kernel, std::vector<Binding> bindings, RunOptions options) {
  if (!steps_.empty()) check_device(kernel, steps_[0].kernel);
  steps_.push_back({std::move(kernel), std::move(bindings), std::move(options)});
  return steps_.size() - 1;
}

void Sequence::set(std::size_t step, Binding binding) {
  check_step(step, steps_.size());
  std::vector<Binding>& bindings = steps_[step].bindings;
  const auto found = std::ranges::find(bindings, Access::name(binding), Access::name);
  if (found == bindings.end() || Access::name(binding).empty()) {
    fail("step {} has no binding named '{}'", step, Access::name(binding));
  }
  *found = std::move(binding);
}

void Sequence::replace(std::size_t step, Kernel kernel, std::vector<Binding> bindings) {
  check_step(step, steps_.size());
  Step& old = steps_[step];
  check_device(kernel, old.kernel);
  for (const Binding& binding : bindings) {
    if (!Access::name(binding).empty()) std::ignore = kernel.resource(Access::name(binding));
  }
  if (has_binding(bindings, "")) {
    detail::in_order(kernel, bindings.size());
  } else if (bindings.empty() && has_binding(old.bindings, "")) {
    bindings = old.bindings;
    const std::vector before = detail::in_order(old.kernel, bindings.size());
    const std::vector now = detail::in_order(kernel, bindings.size());
    for (std::size_t i = 0; i < bindings.size(); ++i) check_kept(bindings[i], *before[i], *now[i]);
  } else {
    carry_over(old.kernel, old.bindings, kernel, bindings);
  }
  old.kernel = std::move(kernel);
  old.bindings = std::move(bindings);
}

Future<> detail::start_sequence(const Sequence& sequence, Caller caller) {
  std::vector<runtime::Call> calls = calls_of(sequence.steps_);
  return start_calls(Access::state(sequence.steps_[0].kernel).engine, std::move(calls), caller);
}

Future<Seconds> Sequence::time_async() const {
  std::vector<runtime::Call> calls = calls_of(steps_);
  return detail::start_timed(Access::state(steps_[0].kernel).engine, std::move(calls));
}

Future<std::vector<Seconds>> Sequence::time_steps_async() const {
  std::vector<runtime::Call> calls = calls_of(steps_);
  return detail::start_timed_apart(Access::state(steps_[0].kernel).engine, std::move(calls));
}

Future<std::string> Sequence::explain_async() const {
  const auto text = std::make_shared<std::string>();
  runtime::Operation explain = [text, calls = calls_of(steps_)](runtime::Runtime& runtime) mutable {
    return runtime::explain_steps(runtime, calls, *text);
  };
  return Access::stoppable(
             Access::start(Access::state(steps_[0].kernel).engine, std::move(explain)))
      .transform([text] { return std::move(*text); });
}

}  // namespace quire
