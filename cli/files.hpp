// Files as mapped memory, so that they may be larger than the machine's.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace quire::cli {

/// Memory that stays mapped while any copy of `owner` lives.
struct Mapping {
  std::span<std::byte> bytes;
  std::shared_ptr<void> owner;
};

/// Writes to it do not reach the file.
Mapping map_input(const std::filesystem::path& path);
Mapping map_zeros(std::uint64_t bytes);
/// The same, but if it is large the system can move it out to a nameless file in TMPDIR.
Mapping map_scratch(std::uint64_t bytes);

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

std::string read_kernel(const std::filesystem::path& path);

/// Throws if anything that was printed could not be written.
void flush_standard_output();

/// A file of zeros under a temporary name. It is removed, also on a signal, unless it is committed.
class OutputFile {
 public:
  OutputFile(const std::filesystem::path& path, std::uint64_t bytes);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] const Mapping& mapping() const { return mapping_; }
  void flush() const;
  void commit() const;

 private:
  std::filesystem::path path_;
  const char* temporary_;
  Mapping mapping_;
};

}  // namespace quire::cli
