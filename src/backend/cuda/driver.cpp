#include "backend/cuda/driver.hpp"

#include "os/process.hpp"
#include "support/process.hpp"

namespace quire::backend::cuda {

namespace {

os::Library open_driver() {
  try {
    return os::open_library("libcuda.so.1");
  } catch (const Error& error) {
    fail("CUDA's driver could not be loaded ({})", error.what());
  }
}

/// The file is never closed, since other libraries share its state.
Driver load_driver() {
  const os::Library file = open_driver();
  leak(file);
  const auto find = [&](auto& function) {
    function.attempt = os::find_function<decltype(function.attempt)>(file, function.name);
    return function.attempt != nullptr;
  };
  const auto need = [&](auto&... functions) {
    ((find(functions) ? void() : fail("CUDA's driver is too old to have {}", functions.name)), ...);
  };
  Driver all;
  need(all.describe, all.initialize, all.count_devices, all.get_device, all.get_uuid,
       all.retain_context, all.push_context, all.pop_context, all.exchange_capture_mode,
       all.synchronize_context, all.hold_stream, all.create_event, all.destroy_event,
       all.record_event, all.query_event, all.import_memory, all.destroy_memory, all.map_memory,
       all.unmap_memory, all.import_semaphore, all.destroy_semaphore, all.signal, all.wait,
       all.copy, all.load_module, all.unload_module, all.find_kernel, all.launch);
  find(all.record_context);
  find(all.hold_context);
  return all;
}

}  // namespace

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

void require(Status status, const char* function) {
  if (status == Status::success) return;
  const char* text = nullptr;
  driver().describe.attempt(status, &text);
  fail(status == Status::out_of_memory ? Error::Kind::memory : Error::Kind::job,
       "CUDA failed in {}: {}", function, text != nullptr ? text : "unknown error");
}

}  // namespace quire::backend::cuda
