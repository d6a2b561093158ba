#pragma once

#include <chrono>
#include <coroutine>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <quire/error.hpp>

namespace quire {

template <class T>
class Future;

namespace detail {

class Engine;
struct Access;
struct Outcome;

/// The part of a Future that does not depend on its type.
class QUIRE_API Completion {
 public:
  Completion(std::shared_ptr<Engine> engine, std::shared_ptr<Outcome> outcome);

  [[nodiscard]] bool ready() const;
  [[nodiscard]] bool wait_for(std::chrono::duration<double> timeout) const;
  /// Waits, then throws what the call threw.
  void finish() const;
  void on_ready(std::function<void()> callback) const;

  // The rest is for the packages in other languages.
  template <class T>
  static const Completion& of(const Future<T>& future) {
    return future.completion_;
  }
  /// Ends a job or a transfer early. Once this returns, the call leaves host memory alone.
  void stop() const;
  /// For a job that is stopped, and whose result may never be taken.
  void print_so_far() const;
  /// How much of a job the device has done.
  [[nodiscard]] double fraction() const;
  /// Ready when the device has done all that was called for until now.
  [[nodiscard]] Completion idle() const;

 private:
  friend struct Access;

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Outcome> outcome_;
};

}  // namespace detail

/// The result of a call that is under way. Take it once, with `get` or `co_await`.
///
/// The call goes on whether or not anyone waits, so host memory given to it must live until it is
/// ready. Natively, callbacks and coroutines resume on a thread that belongs to the device.
template <class T = void>
class [[nodiscard]] Future {
 public:
  [[nodiscard]] bool ready() const { return completion_.ready(); }

  /// Whether the call finished in time.
  [[nodiscard]] bool wait_for(std::chrono::duration<double> timeout) const {
    return completion_.wait_for(timeout);
  }

  /// Waits, then gives the result or throws the call's error.
  T get() const {  // NOLINT(modernize-use-nodiscard): T may be void
    completion_.finish();
    return result_();
  }

  /// Calls `callback` once the future is ready. It must not throw.
  void on_ready(std::function<void()> callback) const { completion_.on_ready(std::move(callback)); }

  /// A future for `function(result)`, which is called by whoever takes that future's result.
  template <class Function>
  [[nodiscard]] auto transform(Function function) const {
    auto composed = [result = result_, function = std::move(function)]() mutable {
      if constexpr (std::is_void_v<T>) {
        result();
        return function();
      } else {
        return function(result());
      }
    };
    return Future<decltype(composed())>(completion_, std::move(composed));
  }

  [[nodiscard]] bool await_ready() const { return ready(); }
  void await_suspend(std::coroutine_handle<> waiting) const {
    // The coroutine may end, and destroy this future, before on_ready returns.
    detail::Completion(completion_).on_ready([waiting] { waiting.resume(); });
  }
  T await_resume() const { return get(); }  // NOLINT(modernize-use-nodiscard)

 private:
  template <class>
  friend class Future;
  friend struct detail::Access;
  friend class detail::Completion;

  Future(detail::Completion completion, std::function<T()> result)
      : completion_(std::move(completion)), result_(std::move(result)) {}

  detail::Completion completion_;
  std::function<T()> result_;
};

}  // namespace quire
