// A host array passes through one buffer, a window at a time. The queue keeps the steps in order,
// and the staging rings let the host fill and empty buffers while the device copies and computes.
#pragma once

#include "plan/dispatches.hpp"
#include "plan/residence.hpp"

namespace quire::plan {

/// One streamed resource, through one pass.
class Window {
 public:
  Window(const Program& program, const Plan& plan, const Residence& residence, u32 resource,
         bool first_pass);

  [[nodiscard]] u32 resource() const { return resource_; }
  /// The element at the start of the buffer.
  [[nodiscard]] u64 first() const { return first_; }

  /// Moves on to what these workgroups reach.
  void load(Steps& steps, GroupRange groups);
  void store(Steps& steps);
  /// Output that no window reaches is zero.
  void define_up_to(Steps& steps, u64 end);

 private:
  [[nodiscard]] Place on_host(u64 first, u64 end) const;
  [[nodiscard]] Place in_buffer(u64 first, u64 end) const;

  u32 resource_;
  u32 length_;
  u64 stride_;
  analysis::Linear reach_;
  Place host_;
  Place buffer_;
  /// The elements of host memory before this hold what the kernel is to see.
  u64 defined_;
  u64 first_ = 0;
  u64 end_ = 0;
};

}  // namespace quire::plan
