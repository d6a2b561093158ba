#include "backend/wgpu/library.hpp"

#include <dlfcn.h>

#include "backend/native/host.hpp"
#include "support/fail.hpp"

namespace quire::backend::wgpu {

namespace {

/// Each major version changes the structs that the functions take.
constexpr u32 major_version = 27;

struct Library {
  Functions functions{};
  std::string error{};
};

/// Ours comes first, since the system's search may give the program's own, of any version.
void* open_file() {
  for (const std::filesystem::path& folder : {native::private_folder(), native::own_folder()}) {
    // A link is followed here, or the library would look beside the link for the Vulkan loader.
    std::error_code missing;
    const std::filesystem::path file = canonical(folder / QUIRE_WGPU_FILE, missing);
    if (!missing) return dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  return dlopen(QUIRE_WGPU_FILE, RTLD_NOW | RTLD_LOCAL);
}

template <class Function>
void find_function(void* file, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(file, name));
  if (function == nullptr) fail("it has no {}", name);
}

/// The file is never closed, since a device that was given up may still be running in it.
Functions find_functions() {
  void* const file = open_file();
  if (file == nullptr) fail("{}", dlerror());

  decltype(&wgpuGetVersion) get_version = nullptr;
  find_function(file, "wgpuGetVersion", get_version);
  // A build that was not told its version gives 0.
  if (const u32 found = get_version() >> 24; found != 0 && found != major_version)
    fail("it is version {}", found);

  Functions functions;
#define QUIRE_FIND(name) find_function(file, "wgpu" #name, functions.name);
  QUIRE_WGPU_FUNCTIONS(QUIRE_FIND)
#undef QUIRE_FIND
  return functions;
}

const Library& library() {
  // Never destroyed, since a device may be closed during `exit`.
  static const Library& loaded = *new Library([]() -> Library {
    try {
      return {.functions = find_functions()};
    } catch (const Error& error) {
      return {.error = fmt::format("wgpu-native could not be loaded ({}); put {} of version {} "
                                   "beside quire's library, or on the library path",
                                   error.what(), QUIRE_WGPU_FILE, major_version)};
    }
  }());
  return loaded;
}

}  // namespace

const std::string& load_library() { return library().error; }

const Functions& api() { return library().functions; }

}  // namespace quire::backend::wgpu
