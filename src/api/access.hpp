// The inside of the public handles.
#pragma once

#include <atomic>

#include <quire/quire.hpp>

#include "runtime/engine/engine.hpp"
#include "runtime/job/call.hpp"

namespace quire::detail {

/// Something of the runtime's that a handle keeps, along with the engine that it must not outlive
/// and whose lock it must be destroyed under.
template <class T>
struct Held {
  Held(std::shared_ptr<Engine> owner, std::shared_ptr<T> held)
      : engine(std::move(owner)), object(std::move(held)) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() { engine->release(std::move(object)); }

  std::shared_ptr<Engine> engine;
  std::shared_ptr<T> object;
};

/// Storage, with the size that it will have once the calls made so far have succeeded.
struct SharedStorage : runtime::Storage {
  using Storage::Storage;

  std::atomic<u64> promised_bytes = 0;
  std::atomic<u32> pending_resizes = 0;
};

struct ArrayState : Held<SharedStorage> {
  using Held::Held;
};

struct TextureState : Held<backend::Texture> {
  using Held::Held;
};

struct KernelState : Held<runtime::Pipelines> {
  using Held::Held;
};

struct Access {
  static Future<> future(std::shared_ptr<Engine> engine, std::shared_ptr<Outcome> outcome) {
    return {Completion(std::move(engine), std::move(outcome)), [] {}};
  }

  /// `operation` must hold no handle, since the engine is not to be destroyed from inside.
  static Future<> start(const std::shared_ptr<Engine>& engine, runtime::Operation operation) {
    return future(engine, engine->start(std::move(operation)));
  }

  /// For a call that `Completion::stop` may end early.
  static Future<> stoppable(Future<> call) {
    call.completion_.outcome_->stoppable = true;
    return call;
  }

  /// `earlier` are calls without downloads that were made before `last`. All run to their end.
  static Future<> after(const std::vector<Future<>>& earlier, Future<> last) {
    for (const Future<>& cause : earlier)
      last.completion_.outcome_->causes.push_back(cause.completion_.outcome_);
    last.completion_.outcome_->stoppable = false;
    return last;
  }

  static Device device(std::shared_ptr<Engine> engine) { return Device(std::move(engine)); }
  static Kernel kernel(std::shared_ptr<KernelState> state) { return Kernel(std::move(state)); }
  static const std::shared_ptr<Engine>& engine(const Device& device) { return device.engine_; }
  static ArrayState& state(const AnyArray& array) { return *array.state_; }
  static const KernelState& state(const Kernel& kernel) { return *kernel.state_; }
  static runtime::View view(const AnyArray& array) {
    return {array.state_->object, array.window_, array.element_};
  }
  static const std::string& name(const Binding& binding) { return binding.name_; }
  static Binding::Kind kind(const Binding& binding) { return binding.kind_; }

  static Texture texture(std::shared_ptr<TextureState> state, std::shared_ptr<const Handle> view) {
    return {std::move(state), std::move(view)};
  }
  static const std::shared_ptr<TextureState>& shared_state(const Texture& texture) {
    return texture.state_;
  }
  static const std::shared_ptr<const Handle>& view(const Texture& texture) { return texture.view_; }
  static TextureShape shape(const Extent& size, const Format* format) {
    return {format, size.axes_, size.size_};
  }

  static runtime::Call call(const Kernel& kernel, const std::vector<Binding>& bindings,
                            const RunOptions& options);
};

Future<> start_calls(const std::shared_ptr<Engine>& engine, std::vector<runtime::Call> calls,
                     Caller caller, HostArray ticks = {});
Future<Seconds> start_timed(const std::shared_ptr<Engine>& engine,
                            std::vector<runtime::Call> calls);
/// Gives a time for each call.
Future<std::vector<Seconds>> start_timed_apart(const std::shared_ptr<Engine>& engine,
                                               std::vector<runtime::Call> calls);

/// For all of it.
Texture texture_of(const std::shared_ptr<Engine>& engine,
                   std::shared_ptr<backend::Texture> texture);

/// An operation that ends when the device's queue has all the work before it.
runtime::Task<> hand_over(runtime::Runtime& runtime);

/// An operation that ends when the device has done all the work before it.
runtime::Task<> await_idle(runtime::Runtime& runtime);

/// Starts `change`, an operation that is to leave the array with `bytes` bytes.
Future<> start_resizing(
    const AnyArray& array, u64 bytes,
    std::function<runtime::Task<>(runtime::Runtime&, runtime::Storage&)> change);

/// Saves the time to zero new elements, which may hold any of the device's earlier data.
Future<> resize_for_overwrite(const AnyArray& array, u64 count);

}  // namespace quire::detail
