#include "calls.hpp"

#include <thread>

#include "loans.hpp"

namespace quire::python {

namespace {

using namespace std::chrono_literals;

/// How often a wait looks for signals, and tells of progress.
constexpr Seconds tick = 50ms;

// The GIL guards these.
int calls = 0;
std::optional<std::thread::id> exiting_thread;

bool must_leave() { return exiting_thread && exiting_thread != std::this_thread::get_id(); }

void leave_if_exiting() {
  if (!must_leave()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void heed_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void wait_telling(const detail::Completion& call, nb::handle progress,
                  const detail::Completion& job) {
  while (!call.ready() && !unlocked([&] { return call.wait_for(tick); })) {
    leave_if_exiting();
    heed_signals();
    if (!progress.is_none()) progress(job.fraction());
  }
}

/// Also lets calls whose futures were dropped finish, since they may be writing to a mapped file.
void before_exit() {
  exiting_thread = std::this_thread::get_id();
  while (return_loans() || calls > 0) {
    heed_signals();
    unlocked([] { std::this_thread::sleep_for(1ms); });
  }
}

void after_fork() {
  calls = 0;
  return_all_loans();
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    if (must_leave()) return PyErr_SetNone(PyExc_SystemExit);
    const InCall running_python;
    const nb::object type = nb::module_::import_("quire").attr("Error");
    const auto [line, column] = error.position();
    PyErr_SetObject(type.ptr(), type(error.what(), line, column, name_of(error.kind())).ptr());
  }
}

}  // namespace

InCall::InCall() {
  leave_if_exiting();
  ++calls;
}

InCall::~InCall() {
  return_loans();
  --calls;
}

void wait(const detail::Completion& call, nb::handle progress) {
  try {
    wait_telling(call, progress, call);
  } catch (const nb::python_error&) {
    unlocked([&] { call.stop(); });
    throw;
  }
}

void bind_calls(nb::module_& m) {
  nb::register_exception_translator(translate);
  m.def("before_exit", &before_exit);
  m.def("after_fork", &after_fork);
  nb::class_<Future<>>(m, "Pending")
      .def("ready", &Future<>::ready)
      .def(
          "wait",
          [](const Future<>& self, nb::handle progress) {
            const detail::Completion& call = detail::Completion::of(self);
            wait(call, progress);
            self.get();
            // A job on device arrays is ready as soon as the device has been given it.
            if (!progress.is_none())
              wait_telling(unlocked([&] { return call.idle(); }), progress, call);
          },
          nb::arg("progress").none(), Guarded());
}

}  // namespace quire::python
