// Files, and memory that is mapped from them. All of this throws std::system_error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>

namespace quire::os {

/// In the same words on every system.
inline std::string reason_of(const std::system_error& error) {
  return error.code().default_error_condition().message();
}

/// Memory that stays mapped while any copy of `owner` lives.
struct Mapping {
  std::span<std::byte> bytes;
  std::shared_ptr<void> owner;
};

Mapping map_zeros(std::uint64_t bytes);
/// Writes to it do not reach the file. Windows will not replace a file while it is mapped. Nothing
/// if it is not a regular file.
std::optional<Mapping> map_copy(const std::filesystem::path& path);

/// For large temporary files, so not a folder that is itself in memory.
std::filesystem::path scratch_folder();

/// An open file, which is closed with its last copy.
struct Descriptor;

/// A new file of zeros. It is removed unless it is kept, even if the process is interrupted.
class TemporaryFile {
 public:
  /// A full disk is an error here, where a write to the mapping would be a crash. Without
  /// `permissions` it has those of any new file.
  TemporaryFile(std::filesystem::path path, std::uint64_t bytes,
                std::optional<std::filesystem::perms> permissions);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  /// It may outlive this.
  [[nodiscard]] const Mapping& mapping() const { return mapping_; }
  /// Waits until it is on the disk.
  void flush() const;
  /// In one step, over any file that is there.
  void keep_as(const std::filesystem::path& path) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<Descriptor> file_;
  Mapping mapping_;
};

/// A file that no other process writes to meanwhile.
class SoleFile {
 public:
  /// Nothing if another has it.
  static std::optional<SoleFile> open(const std::filesystem::path& path);

  void write_at(std::uint64_t offset, std::string_view text) const;
  /// A device, which has no length, is left as it is.
  void cut_at(std::uint64_t bytes) const;

 private:
  explicit SoleFile(std::shared_ptr<Descriptor> file) : file_(std::move(file)) {}

  std::shared_ptr<Descriptor> file_;
};

}  // namespace quire::os
