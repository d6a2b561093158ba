// The primitives' kernels, put together from their files, and the jobs that run them.
#pragma once

#include "api/access.hpp"

namespace quire::primitives {

/// A kernel as an operation may hold it: without a handle on the device.
using Code = std::shared_ptr<runtime::Pipelines>;

/// The name that diagnostics give to a user's text, which is the only kind that can be at fault.
inline constexpr std::string_view file_name = "combine.wgsl";

/// Compiles the concatenation of `texts`, once for each device.
Code code_for(const Device& device, std::initializer_list<std::string_view> texts,
              std::string_view entry);

/// Declares what common.wgsl needs, and has that file.
std::string tile_text(u32 threads, u32 items);

/// Declares `key_of` and the rest of order.wgsl for a type of number.
std::string order_text(Scalar scalar, bool descending);

/// An array on the device, or host memory.
struct Data : runtime::Argument {
  // NOLINTBEGIN(google-explicit-constructor): each stands for itself in a job's list
  Data(runtime::View on_device) { view = std::move(on_device); }
  Data(HostArray on_host) { host = std::move(on_host); }
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] bool is_on_device() const { return view.storage != nullptr; }
};

/// `words` are the kernel's uniform, and `arrays` the other resources that it uses, in order.
runtime::Call job_of(const Code& code, u64 groups, std::initializer_list<u64> words,
                     std::span<const Data> arrays);
runtime::Call job_of(const Code& code, u64 groups, std::initializer_list<u64> words,
                     std::initializer_list<Data> arrays);

/// The most in a workgroup that the device has, and that a kernel gains from.
u32 most_threads(const Capabilities& device);

}  // namespace quire::primitives
