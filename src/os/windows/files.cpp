#include "os/files.hpp"

#include "os/windows/api.hpp"

namespace quire::os {

namespace fs = std::filesystem;

namespace {

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(last_error());
}

}  // namespace

struct Descriptor {
  Descriptor(const fs::path& path, DWORD access, DWORD sharing, DWORD creation)
      : handle(CreateFileW(path.c_str(), access, sharing, nullptr, creation, FILE_ATTRIBUTE_NORMAL,
                           nullptr)) {
    require(handle != INVALID_HANDLE_VALUE);
  }
  ~Descriptor() { CloseHandle(handle); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] bool is_on_disk() const { return GetFileType(handle) == FILE_TYPE_DISK; }

  void set_length(std::uint64_t bytes) const {
    FILE_END_OF_FILE_INFO end{{.QuadPart = static_cast<LONGLONG>(bytes)}};
    require(SetFileInformationByHandle(handle, FileEndOfFileInfo, &end, sizeof end) != 0);
  }

  /// The system sees to it, however the process ends.
  void remove_when_closed(bool removes) const {
    FILE_DISPOSITION_INFO fate{static_cast<BOOLEAN>(removes)};
    require(SetFileInformationByHandle(handle, FileDispositionInfo, &fate, sizeof fate) != 0);
  }

  HANDLE handle;
};

namespace {

Mapping map(const Descriptor& file, std::uint64_t bytes, DWORD protection, DWORD access) {
  if (bytes == 0) return {};
  const std::unique_ptr<void, decltype(&CloseHandle)> section(
      CreateFileMappingW(file.handle, nullptr, protection, 0, 0, nullptr), CloseHandle);
  require(section != nullptr);
  void* const start = MapViewOfFile(section.get(), access, 0, 0, bytes);
  require(start != nullptr);
  return {{static_cast<std::byte*>(start), bytes}, {start, UnmapViewOfFile}};
}

}  // namespace

Mapping map_zeros(std::uint64_t bytes) {
  if (bytes == 0) return {};
  void* const start = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  require(start != nullptr);
  return {{static_cast<std::byte*>(start), bytes},
          {start, [](void* mapped) { VirtualFree(mapped, 0, MEM_RELEASE); }}};
}

std::optional<Mapping> map_copy(const fs::path& path) {
  if (fs::is_directory(path)) return std::nullopt;
  const Descriptor file(path, GENERIC_READ, share_all, OPEN_EXISTING);
  if (!file.is_on_disk()) return std::nullopt;
  LARGE_INTEGER bytes{};
  require(GetFileSizeEx(file.handle, &bytes) != 0);
  return map(file, static_cast<std::uint64_t>(bytes.QuadPart), PAGE_WRITECOPY, FILE_MAP_COPY);
}

fs::path scratch_folder() { return fs::temp_directory_path(); }

// A file has the permissions of its folder.
TemporaryFile::TemporaryFile(fs::path path, std::uint64_t bytes,
                             std::optional<fs::perms> /*permissions*/)
    : path_(std::move(path)),
      file_(std::make_shared<Descriptor>(path_, GENERIC_READ | GENERIC_WRITE | DELETE, share_all,
                                         CREATE_NEW)) {
  // This is refused once it is mapped.
  file_->remove_when_closed(true);
  file_->set_length(bytes);
  mapping_ = map(*file_, bytes, PAGE_READWRITE, FILE_MAP_WRITE);
}

TemporaryFile::~TemporaryFile() {
  // For one that was to be kept, and could not be renamed.
  mapping_ = {};
  file_.reset();
  DeleteFileW(path_.c_str());
}

void TemporaryFile::flush() const {
  require(mapping_.bytes.empty() || FlushViewOfFile(mapping_.bytes.data(), 0) != 0);
  require(FlushFileBuffers(file_->handle) != 0);
}

void TemporaryFile::keep_as(const fs::path& path) const {
  file_->remove_when_closed(false);
  require(MoveFileExW(path_.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING) != 0);
}

std::optional<SoleFile> SoleFile::open(const fs::path& path) {
  try {
    return SoleFile(
        std::make_shared<Descriptor>(path, GENERIC_WRITE, FILE_SHARE_READ, OPEN_ALWAYS));
  } catch (const std::system_error& error) {
    if (error.code().value() == ERROR_SHARING_VIOLATION) return std::nullopt;
    throw;
  }
}

void SoleFile::write_at(std::uint64_t offset, std::string_view text) const {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  DWORD written = 0;
  require(WriteFile(file_->handle, text.data(), static_cast<DWORD>(text.size()), &written,
                    &place) != 0);
}

void SoleFile::cut_at(std::uint64_t bytes) const {
  if (file_->is_on_disk()) file_->set_length(bytes);
}

}  // namespace quire::os
