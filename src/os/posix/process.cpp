#include "os/process.hpp"

#include <array>
#include <cstdlib>
#include <thread>
#include <tuple>

#include <dlfcn.h>
#include <pthread.h>
#include <quire/error.hpp>
#include <unistd.h>

namespace quire::os {

Library open_library(const std::filesystem::path& file) {
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(dlerror());
  return {library, dlclose};
}

Library loaded_library(const char* name) {
  void* const library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr ? Library(library, dlclose) : nullptr;
}

AnyFunction* find_any_function(const Library& library, const char* name) {
  return reinterpret_cast<AnyFunction*>(dlsym(library.get(), name));
}

std::filesystem::path own_file() {
  static const std::filesystem::path& file = *new auto([] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&own_file), &library);
    std::error_code missing;
    return std::filesystem::canonical(library.dli_fname, missing);
  }());
  return file;
}

// Its name may be relative, so it is found before the program can change its folder.
[[maybe_unused]] const bool has_own_file = !own_file().empty();

#ifdef __APPLE__

std::span<const char* const> vulkan_loaders() {
  // macOS searches neither the SDK's folder nor Homebrew's. MoltenVK also serves without a loader.
  static constexpr std::array names{"libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib",
                                    "/opt/homebrew/lib/libvulkan.1.dylib", "libMoltenVK.dylib"};
  return names;
}

bool has_only_vulkan() { return false; }

#else

std::span<const char* const> vulkan_loaders() {
  static constexpr std::array names{"libvulkan.so.1"};
  return names;
}

bool has_only_vulkan() { return true; }

#endif

struct Thread::Handle {
  explicit Handle(pthread_t started) : thread(started) {}
  ~Handle() {
    if (!is_joined) pthread_detach(thread);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  pthread_t thread;
  bool is_joined = false;
};

Thread::Thread(std::size_t stack_bytes, std::function<void()> work) {
  using Work = std::function<void()>;
  const auto start = [](void* given) -> void* {
    const std::unique_ptr<Work> own(static_cast<Work*>(given));
    (*own)();
    return nullptr;
  };
  auto* const given = new Work(std::move(work));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  if (pthread_t thread{}; pthread_create(&thread, &attributes, start, given) == 0) {
    handle_ = std::make_shared<Handle>(thread);
  } else {
    delete given;
  }
  pthread_attr_destroy(&attributes);
}

bool Thread::is_current() const {
  return handle_ && pthread_equal(handle_->thread, pthread_self()) != 0;
}

void Thread::join() {
  pthread_join(handle_->thread, nullptr);
  handle_->is_joined = true;
  handle_.reset();
}

void sleep_for(std::chrono::nanoseconds time) { std::this_thread::sleep_for(time); }

void after_fork(void (*in_child)()) { pthread_atfork(nullptr, nullptr, in_child); }

void before_unloading(void (*at_exit)()) { std::ignore = std::atexit(at_exit); }

std::uint32_t process_id() { return static_cast<std::uint32_t>(getpid()); }

std::uint64_t physical_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void close_descriptor(int descriptor) { close(descriptor); }

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_variable(const char* name, const std::string& value) {
  value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
}

char path_separator() { return ':'; }

}  // namespace quire::os
