// All that quire asks of the operating system, but for files. posix/ and windows/ each define it.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace quire::os {

/// It is unloaded with its last copy.
using Library = std::shared_ptr<void>;

/// The system searches for a name without a folder. Throws an Error with the system's reason.
Library open_library(const std::filesystem::path& file);
/// Null unless the process has it already.
Library loaded_library(const char* name);

using AnyFunction = void();
AnyFunction* find_any_function(const Library& library, const char* name);

/// Null if it has none.
template <class Pointer>
Pointer find_function(const Library& library, const char* name) {
  return reinterpret_cast<Pointer>(find_any_function(library, name));
}

/// The library or program that this code is in.
std::filesystem::path own_file();

/// Where Vulkan's loader may be. The first is its usual name.
std::span<const char* const> vulkan_loaders();
/// Whether an adapter that no Vulkan driver offers is of no use to WebGPU either.
bool has_only_vulkan();

/// As std::thread, whose stack is as small as 512 KiB on some systems. Dropping it detaches it.
class Thread {
 public:
  Thread() = default;
  /// It is not `joinable` if the system refuses.
  Thread(std::size_t stack_bytes, std::function<void()> work);

  [[nodiscard]] bool joinable() const { return handle_ != nullptr; }
  [[nodiscard]] bool is_current() const;
  void join();

 private:
  struct Handle;
  std::shared_ptr<Handle> handle_;
};

/// Where the standard library's rounds up to a tick of 16 ms, this does not.
void sleep_for(std::chrono::nanoseconds time);

/// Has it called in each child that is forked.
void after_fork(void (*in_child)());
/// Has it called by `exit`, on systems where other threads run on while libraries are unloaded.
void before_unloading(void (*at_exit)());

std::uint32_t process_id();
std::uint64_t physical_memory_bytes();
bool is_terminal(std::FILE* stream);
void close_descriptor(int descriptor);

/// Of the environment, in UTF-8. One that is not set is empty, and so is removed.
std::string variable(const char* name);
void set_variable(const char* name, const std::string& value);
/// Between the paths of a variable.
char path_separator();

inline std::filesystem::path path_of(std::string_view utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

inline std::string text_of(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  return {utf8.begin(), utf8.end()};
}

}  // namespace quire::os
