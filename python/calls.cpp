#include "calls.hpp"

#include <list>
#include <thread>

#include "loans.hpp"
#include "stores.hpp"

namespace quire::python {

namespace {

using namespace std::chrono_literals;

/// How often a wait looks for signals, and tells of progress.
constexpr Seconds tick = 50ms;
/// The same for errands, of which a job may ask for thousands a second.
constexpr Seconds errand_tick = 100us;

// The GIL guards these.
int calls = 0;
std::optional<std::thread::id> exiting_thread;
std::list<detail::Completion> pending_calls;
std::list<detail::Completion> calls_being_told_of;

bool must_leave() { return exiting_thread && exiting_thread != std::this_thread::get_id(); }

void leave_if_exiting() {
  if (!must_leave()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void heed_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void forget_finished_calls() {
  while (!pending_calls.empty() && pending_calls.front().ready()) pending_calls.pop_front();
}

void doze() {
  heed_signals();
  unlocked([] { std::this_thread::sleep_for(1ms); });
}

[[noreturn]] void sleep_for_good() {
  for (;;) std::this_thread::sleep_for(1h);
}

/// The user's function may block for ever, so exit stops the call and does not wait for this
/// thread. If the interpreter then kills it, the unwinding goes no further than here.
void tell(nb::handle progress, double fraction, const detail::Completion& call) {
  struct Trap {
    bool set = true;
    ~Trap() {
      if (set) sleep_for_good();
    }
  } trap;
  const auto entry = calls_being_told_of.insert(calls_being_told_of.end(), call);
  --calls;
  PyObject* const result = PyObject_CallFunction(progress.ptr(), "d", fraction);
  trap.set = false;
  if (must_leave()) unlocked(sleep_for_good);
  ++calls;
  calls_being_told_of.erase(entry);
  if (!nb::steal(result).is_valid()) throw nb::python_error();
}

void wait_telling(const detail::Completion& call, nb::handle progress,
                  const detail::Completion& job) {
  while (!call.ready() && !unlocked([&] { return call.wait_for(tick); })) {
    leave_if_exiting();
    heed_signals();
    if (!progress.is_none()) tell(progress, job.fraction(), job);
  }
}

/// Of the jobs that this thread is waiting for. A call that `progress` makes is queued behind them.
thread_local std::vector<Errands*> awaited_errands;

void wait_serving(const detail::Completion& call, nb::handle progress) {
  for (auto told_at = std::chrono::steady_clock::now(); !call.ready();) {
    Seconds spell = errand_tick;
    for (Errands* errands : std::vector(awaited_errands))
      spell = errands->serve() ? Seconds{} : spell;
    std::ignore = unlocked([&] { return call.wait_for(spell); });
    leave_if_exiting();
    heed_signals();
    if (progress.is_none() || std::chrono::steady_clock::now() - told_at < tick) continue;
    tell(progress, call.fraction(), call);
    told_at = std::chrono::steady_clock::now();
  }
}

void stop_all(const std::list<detail::Completion>& all) {
  unlocked([copy = all] {
    for (const detail::Completion& call : copy) call.stop();
  });
}

/// Calls that use NumPy's memory get to finish, since it may be a mapped file. Nobody could see
/// the results of the rest.
void before_exit(bool interrupted) {
  exiting_thread = std::this_thread::get_id();
  stop_all(calls_being_told_of);
  if (interrupted) stop_all(pending_calls);
  std::exception_ptr impatience;
  try {
    while (return_loans() || calls > 0) doze();
  } catch (const nb::python_error&) {
    impatience = std::current_exception();
  }
  stop_all(std::exchange(pending_calls, {}));
  if (impatience) std::rethrow_exception(impatience);
}

void after_fork() {
  calls = 0;
  pending_calls.clear();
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
  forget_finished_calls();
  --calls;
}

void wait(const detail::Completion& call, nb::handle progress, Errands* errands) {
  struct Awaiting {
    std::size_t earlier = awaited_errands.size();
    ~Awaiting() { awaited_errands.resize(earlier); }
  } const awaiting;
  if (errands != nullptr && errands->are_expected()) awaited_errands.push_back(errands);
  try {
    if (!awaited_errands.empty()) wait_serving(call, progress);
    wait_telling(call, progress, call);
  } catch (const nb::python_error&) {
    unlocked([&] { call.stop(); });
    if (!must_leave()) unlocked([&] { call.print_so_far(); });
    throw;
  }
}

void await_writers(nb::handle array) {
  const auto ended = end_of_writing(borrow(array, {}, false).extent());
  for (; !ended(); leave_if_exiting()) doze();
}

Future<> pending(Future<> call) {
  pending_calls.push_back(detail::Completion::of(call));
  return call;
}

void bind_calls(nb::module_& m) {
  nb::register_exception_translator(translate);
  m.def("before_exit", &before_exit);
  m.def("after_fork", &after_fork);
  m.def("await_writers", &await_writers, Guarded());
  nb::class_<Future<>>(m, "Pending")
      .def("ready", &Future<>::ready)
      .def(
          "wait_briefly", [](const Future<>& self) { return self.wait_for(tick); }, Unlocked())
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
