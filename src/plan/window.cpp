#include "plan/window.hpp"

#include <algorithm>

namespace quire::plan {

Window::Window(const Program& program, const Plan& plan, const Residence& residence, u32 resource,
               bool first_pass)
    : resource_(resource),
      length_(plan.job.bound[resource].length),
      stride_(program.resources()[resource].array->stride),
      reach_(reach_of(program, plan.job, plan.placement.homes, resource).value()),
      host_(residence.parts.back()),
      buffer_(residence.pages.front()),
      defined_(first_pass && plan.job.bound[resource].kind == Binding::Kind::out ? 0 : length_) {}

void Window::load(Steps& steps, GroupRange groups) {
  std::tie(first_, end_) = elements_reached(reach_, length_, groups.first, groups.end);
  define_up_to(steps, first_);
  // Windows may overlap, and then this one starts with results of the last.
  const u64 known = std::min(defined_, end_);
  if (first_ < known)
    steps.emplace_back(step::Move{on_host(first_, known), in_buffer(first_, known)});
  if (known < end_) steps.emplace_back(step::Zero{in_buffer(known, end_)});
}

void Window::store(Steps& steps) {
  if (first_ < end_) steps.emplace_back(step::Move{in_buffer(first_, end_), on_host(first_, end_)});
  defined_ = std::max(defined_, end_);
}

void Window::define_up_to(Steps& steps, u64 end) {
  end = std::min<u64>(end, length_);
  if (end > defined_) steps.emplace_back(step::Zero{on_host(defined_, end)});
  defined_ = std::max(defined_, end);
}

Place Window::on_host(u64 first, u64 end) const {
  return host_.part(first * stride_, (end - first) * stride_);
}

Place Window::in_buffer(u64 first, u64 end) const {
  return buffer_.part((first - first_) * stride_, (end - first) * stride_);
}

}  // namespace quire::plan
