#include "files.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/fail.hpp"

namespace quire::cli {

namespace fs = std::filesystem;

namespace {

/// A list that a signal handler can walk while it grows.
struct Temporary {
  std::string name;
  const Temporary* next;
};
std::atomic<const Temporary*> temporaries = nullptr;

void remove_temporaries(int number) {
  for (const Temporary* file = temporaries; file != nullptr; file = file->next)
    unlink(file->name.c_str());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

const char* add_temporary(std::string name) {
  temporaries = new Temporary{std::move(name), temporaries};
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT, SIGBUS}) {
    if (std::signal(number, remove_temporaries) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  return temporaries.load()->name.c_str();
}

[[noreturn]] void fail_for(int error, std::string_view action, const fs::path& path) {
  fail("cannot {} '{}': {}", action, path.string(), std::generic_category().message(error));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

Mapping map(std::uint64_t bytes, int flags, int descriptor) {
  if (bytes == 0) return {};
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, descriptor, 0);
  if (start == MAP_FAILED)
    fail("cannot map {} bytes of memory: {}", bytes, std::generic_category().message(errno));
  return {{static_cast<std::byte*>(start), bytes},
          {start, [bytes](void* mapped) { munmap(mapped, bytes); }}};
}

/// A full disk is an error here, where a write to the mapping would be a crash.
Mapping map_for_writing(const Descriptor& file, std::uint64_t bytes, const fs::path& path) {
  // Past a quota, fail with an error like a full disk's.
  std::signal(SIGXFSZ, SIG_IGN);
  const int error = bytes == 0 ? 0 : posix_fallocate(file.number(), 0, static_cast<off_t>(bytes));
  if (error != 0) fail_for(error, "write", path);
  return map(bytes, MAP_SHARED, file.number());
}

}  // namespace

Mapping map_input(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK));
  if (file.number() < 0) fail_for(errno, "read", path);
  if (!fs::is_regular_file(path)) fail("cannot read '{}': it is not a regular file", path.string());
  return map(fs::file_size(path), MAP_PRIVATE, file.number());
}

Mapping map_zeros(std::uint64_t bytes) { return map(bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1); }

Mapping map_scratch(std::uint64_t bytes) {
  constexpr std::uint64_t most_in_memory = 16 << 20;
  if (bytes <= most_in_memory) return map_zeros(bytes);
  // /tmp is often memory itself.
  const char* folder = std::getenv("TMPDIR");
  std::string name =
      fs::path(folder != nullptr && *folder != 0 ? folder : "/var/tmp") / "quire-XXXXXX";
  const Descriptor file(mkstemp(name.data()));
  if (file.number() < 0) fail_for(errno, "write", name);
  unlink(name.c_str());
  return map_for_writing(file, bytes, name);
}

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  return extension;
}

std::string read_kernel(const fs::path& path) {
  // Past any source that the library accepts, so that it states the limit.
  constexpr std::size_t enough = 5 << 20;
  std::ifstream file(path, std::ios::binary);
  if (!file || fs::is_directory(path)) fail_for(file ? EISDIR : errno, "read", path);
  std::string text(enough, '\0');
  text.resize(static_cast<std::size_t>(file.read(text.data(), enough).gcount()));
  return text;
}

void flush_standard_output() {
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
}

OutputFile::OutputFile(const fs::path& path, std::uint64_t bytes)
    : path_(fs::weakly_canonical(path)),
      temporary_(add_temporary(path_.parent_path() /
                               fmt::format(".quire-{}-{}.part", getpid(), fmt::ptr(this)))) {
  const fs::file_status old = fs::status(path_);
  if (fs::exists(old) && !fs::is_regular_file(old))
    fail("cannot write '{}': it is not a regular file", path.string());
  const Descriptor file(open(temporary_, O_RDWR | O_CREAT | O_EXCL, 0666));
  if (file.number() < 0) fail_for(errno, "write", path);
  try {
    if (fs::exists(old)) fs::permissions(temporary_, old.permissions());
    mapping_ = map_for_writing(file, bytes, path);
  } catch (...) {
    unlink(temporary_);
    throw;
  }
}

OutputFile::~OutputFile() { unlink(temporary_); }

void OutputFile::flush() const {
  if (!mapping_.bytes.empty() && msync(mapping_.bytes.data(), mapping_.bytes.size(), MS_SYNC) != 0)
    fail_for(errno, "write", path_);
}

void OutputFile::commit() const {
  if (rename(temporary_, path_.c_str()) != 0) fail_for(errno, "write", path_);
}

}  // namespace quire::cli
