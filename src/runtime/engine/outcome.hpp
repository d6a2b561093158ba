#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <quire/error.hpp>

namespace quire::detail {

/// How a call is going, and how it ended.
struct Outcome {
  /// For a call that ends before it reaches the runtime.
  void refuse(const Error& reason) {
    error = std::make_exception_ptr(reason);
    ready = true;
  }

  std::atomic<bool> ready = false;
  std::exception_ptr error;
  std::vector<std::function<void()>> callbacks;
  /// Earlier calls that this one builds on. Their errors count as its own, and come first.
  std::vector<std::shared_ptr<Outcome>> causes;

  std::vector<std::string> warnings;
  std::atomic<bool> was_told = false;
  /// What its kernels have printed, and how much of that the user has had.
  std::vector<std::string> lines;
  std::atomic<std::size_t> lines_printed = 0;

  /// Of a job, that the device has done.
  std::atomic<double> fraction = 0;
  /// A call that would leave an array in disarray, such as half a sort, always runs to its end.
  bool stoppable = false;
  bool stopped = false;
};

}  // namespace quire::detail
