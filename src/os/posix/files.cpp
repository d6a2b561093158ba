#include "os/files.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/process.hpp"

namespace quire::os {

namespace fs = std::filesystem;

namespace {

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

}  // namespace

struct Descriptor {
  /// A pipe would block here until it had a reader or a writer.
  Descriptor(const fs::path& path, int flags, mode_t mode = 0666)
      : number(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode)) {
    require(number >= 0);
  }
  ~Descriptor() { close(number); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number;
};

namespace {

/// A list that a signal handler can walk while it grows.
struct Doomed {
  fs::path path;
  const Doomed* next;
};
std::atomic<const Doomed*> doomed = nullptr;

void remove_doomed(int number) {
  for (const Doomed* file = doomed; file != nullptr; file = file->next) unlink(file->path.c_str());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void remove_at_a_signal(const fs::path& path) {
  doomed = new Doomed{path, doomed};
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT, SIGBUS}) {
    if (std::signal(number, remove_doomed) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

Mapping map(std::uint64_t bytes, int flags, int descriptor) {
  if (bytes == 0) return {};
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, descriptor, 0);
  require(start != MAP_FAILED);
  return {{static_cast<std::byte*>(start), bytes},
          {start, [bytes](void* mapped) { munmap(mapped, bytes); }}};
}

void allocate(const Descriptor& file, off_t bytes) {
  if (bytes == 0) return;
  // Past a quota, fail with an error like a full disk's.
  std::signal(SIGXFSZ, SIG_IGN);
#ifdef __APPLE__
  fstore_t store{.fst_flags = F_ALLOCATEALL, .fst_posmode = F_PEOFPOSMODE, .fst_length = bytes};
  require(fcntl(file.number, F_PREALLOCATE, &store) != -1 || errno == ENOTSUP);
  require(ftruncate(file.number, bytes) == 0);
#else
  errno = posix_fallocate(file.number, 0, bytes);
  require(errno == 0);
#endif
}

}  // namespace

Mapping map_zeros(std::uint64_t bytes) { return map(bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1); }

std::optional<Mapping> map_copy(const fs::path& path) {
  const Descriptor file(path, O_RDONLY);
  if (!fs::is_regular_file(path)) return std::nullopt;
  return map(fs::file_size(path), MAP_PRIVATE, file.number);
}

fs::path scratch_folder() {
  const std::string chosen = variable("TMPDIR");
  return chosen.empty() ? "/var/tmp" : chosen;
}

TemporaryFile::TemporaryFile(fs::path path, std::uint64_t bytes,
                             std::optional<fs::perms> permissions)
    : path_(std::move(path)) {
  remove_at_a_signal(path_);
  file_ = std::make_shared<Descriptor>(path_, O_RDWR | O_CREAT | O_EXCL, permissions ? 0600 : 0666);
  try {
    if (permissions) fs::permissions(path_, *permissions);
    allocate(*file_, static_cast<off_t>(bytes));
    mapping_ = map(bytes, MAP_SHARED, file_->number);
  } catch (...) {
    unlink(path_.c_str());
    throw;
  }
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

void TemporaryFile::flush() const {
  const std::span bytes = mapping_.bytes;
  require(bytes.empty() || msync(bytes.data(), bytes.size(), MS_SYNC) == 0);
}

void TemporaryFile::keep_as(const fs::path& path) const { fs::rename(path_, path); }

std::optional<SoleFile> SoleFile::open(const fs::path& path) {
  auto file = std::make_shared<Descriptor>(path, O_WRONLY | O_CREAT);
  if (flock(file->number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return SoleFile(std::move(file));
}

void SoleFile::write_at(std::uint64_t offset, std::string_view text) const {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count = pwrite(file_->number, text.data() + done, text.size() - done,
                                 static_cast<off_t>(offset + done));
    require(count >= 0 || errno == EINTR);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

void SoleFile::cut_at(std::uint64_t bytes) const {
  require(ftruncate(file_->number, static_cast<off_t>(bytes)) == 0 || errno == EINVAL);
}

}  // namespace quire::os
