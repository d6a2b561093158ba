// Files as mapped memory, so that they may be larger than the machine's.
#pragma once

#include <string>

#include "os/files.hpp"

namespace quire::cli {

using os::Mapping;

/// Writes to it do not reach the file.
Mapping map_input(const std::filesystem::path& path);
Mapping map_zeros(std::uint64_t bytes);
/// The same, but if it is large the system can move it out to a temporary file.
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

  [[nodiscard]] const Mapping& mapping() const { return file_->mapping(); }
  void flush() const;
  /// The file that it replaces must no longer be mapped.
  void commit() const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<os::TemporaryFile> file_;
};

}  // namespace quire::cli
