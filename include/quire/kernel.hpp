#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <quire/binding.hpp>
#include <quire/future.hpp>
#include <quire/reflection.hpp>

namespace quire {

class Kernel;
class Sequence;
struct RunOptions;

namespace detail {

struct KernelState;

/// One that waits makes no call meanwhile, so other threads' calls may go first while its job's
/// pipelines are built.
enum class Caller : std::uint8_t { goes_on, waits };

QUIRE_API Future<> start_job(const Kernel& kernel, const std::vector<Binding>& bindings,
                             const RunOptions& options, Caller caller);
QUIRE_API Future<> start_sequence(const Sequence& sequence, Caller caller);

}  // namespace detail

struct CompileOptions {
  /// May be left out where the source has one compute entry point.
  std::string entry{};
  /// By name or by @id.
  std::map<std::string, double> overrides{};
  /// The name that diagnostics give.
  std::string file = "kernel.wgsl";
  /// Exactly the specification's WGSL: no extension of quire's, and no fault let off with a
  /// warning.
  bool strict = false;
};

/// A size on up to three axes: `n`, `{width, height}`, or an array of one to three u32 that the
/// device reads just before the dispatch.
class Grid {
 public:
  Grid() = default;
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  Grid(X x, Y y = 1, Z z = 1)  // NOLINT(google-explicit-constructor)
      : size_({static_cast<std::int64_t>(x), static_cast<std::int64_t>(y),
               static_cast<std::int64_t>(z)}) {}
  Grid(const AnyArray& on_device) : array_(on_device) {}  // NOLINT(google-explicit-constructor)

 private:
  friend struct detail::Access;

  std::optional<std::array<std::int64_t, 3>> size_;
  std::optional<AnyArray> array_;
};

/// A read-only and a writable resource of one size, which trade memory after each pass.
struct PingPong {
  std::string from{};
  std::string to{};
};

struct RunOptions {
  /// Invocations, rounded up to whole workgroups; 0 does nothing. The default is the length of the
  /// first read-write runtime-sized array, or else the size of the first writable texture.
  Grid over{};
  /// Workgroups, in place of `over`.
  Grid groups{};
  std::uint32_t passes = 1;
  /// The result is in `to`. A device array bound to `from` is overwritten; host memory is not.
  PingPong ping_pong{};
  /// Fail at an access out of range, where it would otherwise read zero or be dropped.
  bool checked = false;
  /// Told the fraction that the device has done, so the run waits for all of it. It may throw to
  /// stop the job, and must not use the device.
  std::function<void(double)> progress{};
  /// As `checked`, and also fail at a race, at any other index out of range, and at an integer
  /// division by zero. It is slow, and takes memory.
  bool sanitize = false;
};

using Seconds = std::chrono::duration<double>;

/// One compute entry point, ready to run on one device.
class QUIRE_API Kernel {
 public:
  /// Waits for the device only if it reads back to the host, or much work is already queued.
  void run(const std::vector<Binding>& bindings, const RunOptions& options = {}) const {
    detail::start_job(*this, bindings, options, detail::Caller::waits).get();
  }
  Future<> run_async(const std::vector<Binding>& bindings) const { return run_async(bindings, {}); }
  Future<> run_async(const std::vector<Binding>& bindings, const RunOptions& options) const;

  /// Builds the pipelines that such a job needs, and runs nothing. Later calls do not wait for it.
  void prepare(const std::vector<Binding>& bindings, const RunOptions& options = {}) const {
    prepare_async(bindings, options).get();
  }
  Future<> prepare_async(const std::vector<Binding>& bindings) const {
    return prepare_async(bindings, {});
  }
  Future<> prepare_async(const std::vector<Binding>& bindings, const RunOptions& options) const;

  /// Runs, and gives the time that the device took by its own clock.
  [[nodiscard]] Seconds time(const std::vector<Binding>& bindings,
                             const RunOptions& options = {}) const {
    return time_async(bindings, options).get();
  }
  Future<Seconds> time_async(const std::vector<Binding>& bindings) const {
    return time_async(bindings, {});
  }
  Future<Seconds> time_async(const std::vector<Binding>& bindings, const RunOptions& options) const;

  /// How `run` would do the job and why, with the WGSL that it would compile. For people to read.
  [[nodiscard]] std::string explain(const std::vector<Binding>& bindings,
                                    const RunOptions& options = {}) const {
    return explain_async(bindings, options).get();
  }
  Future<std::string> explain_async(const std::vector<Binding>& bindings) const {
    return explain_async(bindings, {});
  }
  Future<std::string> explain_async(const std::vector<Binding>& bindings,
                                    const RunOptions& options) const;

  /// Builds the pipeline that would be needed if each runtime-sized array had `pages` pages and
  /// were indexed freely, and throws if that fails.
  void check(std::uint32_t pages = 1) const { check_async(pages).get(); }
  Future<> check_async(std::uint32_t pages = 1) const;

  [[nodiscard]] Device device() const;
  /// The whole source's declarations, with the overrides given to `compile`.
  [[nodiscard]] const Reflection& reflection() const;
  [[nodiscard]] const EntryPoint& entry_point() const;
  /// Throws, listing the right names, if the source has no such resource.
  [[nodiscard]] const Resource& resource(std::string_view name) const;
  [[nodiscard]] std::array<std::uint32_t, 3> workgroup_size() const {
    return entry_point().workgroup_size;
  }

 private:
  friend struct detail::Access;

  explicit Kernel(std::shared_ptr<detail::KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::KernelState> state_;
};

/// Jobs that are recorded once and run many times, in order and with nothing between them. Arrays
/// are seen as they are at each run. If one job breaks a rule, none runs.
class QUIRE_API Sequence {
 public:
  /// Gives the number of the step.
  std::size_t add(Kernel kernel, std::vector<Binding> bindings, RunOptions options = {});
  /// Replaces one of a step's bindings: `set(step, {"params", uniform(next)})`. The step's
  /// bindings must have names.
  void set(std::size_t step, Binding binding);
  /// Gives a step another kernel, and keeps its options. It keeps the bindings that the kernel
  /// declares and that `bindings` does not name, but for a uniform whose layout has changed.
  /// Bindings without names are kept or replaced all together. A failure changes nothing.
  void replace(std::size_t step, Kernel kernel, std::vector<Binding> bindings = {});

  void run() const { detail::start_sequence(*this, detail::Caller::waits).get(); }
  Future<> run_async() const { return detail::start_sequence(*this, detail::Caller::goes_on); }
  [[nodiscard]] Seconds time() const { return time_async().get(); }
  Future<Seconds> time_async() const;
  /// Runs, and gives the time of each step by the device's own clock.
  [[nodiscard]] std::vector<Seconds> time_steps() const { return time_steps_async().get(); }
  Future<std::vector<Seconds>> time_steps_async() const;
  /// As a Kernel's, for each step in turn.
  [[nodiscard]] std::string explain() const { return explain_async().get(); }
  Future<std::string> explain_async() const;

 private:
  friend QUIRE_API Future<> detail::start_sequence(const Sequence& sequence, detail::Caller caller);

  struct Step {
    Kernel kernel;
    std::vector<Binding> bindings;
    RunOptions options;
  };

  std::vector<Step> steps_;
};

}  // namespace quire
