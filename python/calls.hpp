// Making calls and waiting for them, with regard to the GIL, Ctrl-C and the interpreter's exit.
//
// A blocking call starts and waits without going back to Python, since Ctrl-C could strike between
// the two, and leave the job running.
#pragma once

#include "module.hpp"

namespace quire::python {

/// Guards each function that gives up the GIL, or runs Python code. An interpreter that is exiting
/// kills a daemon thread that asks for the GIL, which C++ frames do not survive. So exit waits
/// until no thread is in such a function, and those that try raise SystemExit.
struct InCall {
  InCall();
  ~InCall();
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;
};

using Guarded = nb::call_guard<InCall>;
using Unlocked = nb::call_guard<InCall, nb::gil_scoped_release>;

auto unlocked(auto&& action) {
  const nb::gil_scoped_release released;
  return action();
}

class Errands;

/// Stops the call if a signal's handler, an errand or `progress`, which may be None, raises.
void wait(const detail::Completion& call, nb::handle progress = nb::none(),
          Errands* errands = nullptr);

/// Waits for the calls so far that write to a NumPy array, which the host is about to read.
void await_writers(nb::handle array);

/// For a call that Python gets a future for. Exit may have to stop it.
Future<> pending(Future<> call);

template <class T>
T result_of(const Future<T>& future) {
  wait(detail::Completion::of(future));
  return future.get();
}

/// The result of the call that `start` starts.
auto finished(auto&& start) { return result_of(unlocked(start)); }

template <class Class, class T, class... Args>
auto blocking(Future<T> (Class::*method)(Args...) const) {
  return [method](const Class& self, Args... arguments) {
    return finished([&] { return (self.*method)(arguments...); });
  };
}

template <class T, class... Args>
auto blocking(Future<T> (*function)(Args...)) {
  return [function](Args... arguments) { return finished([&] { return function(arguments...); }); };
}

}  // namespace quire::python
