#include "backend/wgpu/library.hpp"

#include <functional>
#include <map>
#include <mutex>

#include "backend/native/host.hpp"
#include "support/fail.hpp"
#include "support/process.hpp"

namespace quire::backend::wgpu {

namespace {

/// Each major version changes the structs that the functions take.
constexpr u32 major_version = 27;

struct Library {
  Functions functions{};
  std::string error{};
};

/// Ours comes first, since the system's search may give the program's own, of any version.
os::Library open_file() {
  for (const std::filesystem::path& folder : {native::private_folder(), native::own_folder()}) {
    if (std::error_code missing; exists(folder / QUIRE_WGPU_FILE, missing))
      return native::open_linked_library(folder / QUIRE_WGPU_FILE);
  }
  return os::open_library(QUIRE_WGPU_FILE);
}

Functions find_functions(const std::function<webgpu::detail::Function(const char*)>& find) {
  Functions functions;
  const auto take = [&]<class Function>(const char* name, Function*& function) {
    function = reinterpret_cast<Function*>(find(name));
    if (function == nullptr) fail("it has no {}", name);
  };
  take("wgpuGetVersion", functions.GetVersion);
  // A build that was not told its version gives 0.
  if (const u32 found = functions.GetVersion() >> 24; found != 0 && found != major_version)
    fail("it is version {}", found);
#define QUIRE_FIND(name) take("wgpu" #name, functions.name);
  QUIRE_WGPU_FUNCTIONS(QUIRE_FIND)
#undef QUIRE_FIND
  return functions;
}

/// The file is never closed, since a device that was given up may still be running in it.
Functions load_functions() {
  const os::Library file = open_file();
  leak(file);
  return find_functions(
      [&](const char* name) { return os::find_function<webgpu::detail::Function>(file, name); });
}

const Library& library() {
  static const Library& loaded = *new Library([]() -> Library {
    try {
      return {.functions = load_functions()};
    } catch (const Error& error) {
      return {.error = fmt::format("wgpu-native could not be loaded ({}); put {} of version {} "
                                   "beside quire's library",
                                   error.what(), QUIRE_WGPU_FILE, major_version)};
    }
  }());
  return loaded;
}

}  // namespace

const Functions& own_functions() {
  if (!library().error.empty()) fail("{}", library().error);
  return library().functions;
}

const Functions& functions_of_application(webgpu::detail::Finder finder) {
  static std::mutex mutex;
  static auto& known = *new std::map<webgpu::detail::Finder, Functions>;
  const std::scoped_lock lock(mutex);
  try {
    return known.try_emplace(finder, find_functions(finder)).first->second;
  } catch (const Error& error) {
    fail("quire needs wgpu-native {}, and cannot use the application's: {}", major_version,
         error.what());
  }
}

}  // namespace quire::backend::wgpu
