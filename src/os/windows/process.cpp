#include "os/process.hpp"

#include <array>
#include <cstdlib>
#include <thread>

#include <io.h>
#include <process.h>
#include <quire/error.hpp>

#include "os/windows/api.hpp"

namespace quire::os {

namespace {

/// Windows counts in these.
using Ticks = std::chrono::duration<LONGLONG, std::ratio<1, 10'000'000>>;

/// The longest path or variable, with its ending.
constexpr DWORD most_characters = 32768;

Library own(HMODULE library) {
  return {library, [](void* last) { FreeLibrary(static_cast<HMODULE>(last)); }};
}

}  // namespace

Library open_library(const std::filesystem::path& file) {
  // Never the current folder, where a file of that name may be anybody's.
  const DWORD beside = file.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0;
  HMODULE library = LoadLibraryExW(file.lexically_normal().c_str(), nullptr,
                                   LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | beside);
  if (library != nullptr) return own(library);
  const std::string reason = last_error().message();
  throw Error(text_of(file) + ": " + reason);
}

Library loaded_library(const char* name) {
  HMODULE library = nullptr;
  return GetModuleHandleExA(0, name, &library) != 0 ? own(library) : nullptr;
}

AnyFunction* find_any_function(const Library& library, const char* name) {
  return reinterpret_cast<AnyFunction*>(GetProcAddress(static_cast<HMODULE>(library.get()), name));
}

std::filesystem::path own_file() {
  static const wchar_t here = 0;
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, &here,
      &module);
  std::wstring name(most_characters, 0);
  name.resize(GetModuleFileNameW(module, name.data(), most_characters));
  return name;
}

std::span<const char* const> vulkan_loaders() {
  static constexpr std::array names{"vulkan-1.dll"};
  return names;
}

bool has_only_vulkan() { return false; }

struct Thread::Handle {
  Handle(HANDLE started, DWORD its_id) : thread(started), id(its_id) {}
  ~Handle() { CloseHandle(thread); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  HANDLE thread;
  DWORD id;
};

Thread::Thread(std::size_t stack_bytes, std::function<void()> work) {
  using Work = std::function<void()>;
  const auto start = [](void* given) -> unsigned {
    const std::unique_ptr<Work> own(static_cast<Work*>(given));
    (*own)();
    return 0;
  };
  auto* const given = new Work(std::move(work));
  unsigned id = 0;
  const std::uintptr_t thread = _beginthreadex(nullptr, static_cast<unsigned>(stack_bytes), start,
                                               given, STACK_SIZE_PARAM_IS_A_RESERVATION, &id);
  if (thread != 0) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how it is given.
    handle_ = std::make_shared<Handle>(reinterpret_cast<HANDLE>(thread), id);
  } else {
    delete given;
  }
}

bool Thread::is_current() const { return handle_ && handle_->id == GetCurrentThreadId(); }

void Thread::join() {
  WaitForSingleObject(handle_->thread, INFINITE);
  handle_.reset();
}

void sleep_for(std::chrono::nanoseconds time) {
  HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION,
                                        TIMER_ALL_ACCESS);
  if (timer == nullptr) return std::this_thread::sleep_for(time);
  const LARGE_INTEGER from_now{.QuadPart = -std::chrono::ceil<Ticks>(time).count()};
  if (SetWaitableTimer(timer, &from_now, 0, nullptr, nullptr, FALSE) != 0)
    WaitForSingleObject(timer, INFINITE);
  CloseHandle(timer);
}

void after_fork(void (* /*in_child*/)()) {}

// Windows has ended all other threads by then, so one that was waited for would never finish.
void before_unloading(void (* /*at_exit*/)()) {}

std::uint32_t process_id() { return GetCurrentProcessId(); }

std::uint64_t physical_memory_bytes() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

bool is_terminal(std::FILE* stream) { return _isatty(_fileno(stream)) != 0; }

void close_descriptor(int descriptor) { _close(descriptor); }

std::string variable(const char* name) {
  std::wstring value(most_characters, 0);
  value.resize(GetEnvironmentVariableW(path_of(name).c_str(), value.data(), most_characters));
  return text_of(value);
}

void set_variable(const char* name, const std::string& value) {
  _wputenv_s(path_of(name).c_str(), path_of(value).c_str());
}

char path_separator() { return ';'; }

}  // namespace quire::os
