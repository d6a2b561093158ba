#include "files.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>

#include "support/fail.hpp"

namespace quire::cli {

namespace fs = std::filesystem;

namespace {

auto attempt(std::string_view action, const fs::path& path, const auto& work) {
  try {
    return work();
  } catch (const std::system_error& error) {
    fail("cannot {} '{}': {}", action, path.string(), os::reason_of(error));
  }
}

std::string temporary_name() {
  std::random_device random;
  return fmt::format(".quire-{:08x}{:08x}.part", random(), random());
}

}  // namespace

Mapping map_input(const fs::path& path) {
  const std::optional mapping = attempt("read", path, [&] { return os::map_copy(path); });
  if (!mapping) fail("cannot read '{}': it is not a regular file", path.string());
  return *mapping;
}

Mapping map_zeros(std::uint64_t bytes) {
  try {
    return os::map_zeros(bytes);
  } catch (const std::system_error& error) {
    fail("cannot map {} bytes of memory: {}", bytes, os::reason_of(error));
  }
}

Mapping map_scratch(std::uint64_t bytes) {
  constexpr std::uint64_t most_in_memory = 16 << 20;
  if (bytes <= most_in_memory) return map_zeros(bytes);
  const fs::path path = os::scratch_folder() / temporary_name();
  return attempt("write", path, [&] {
    const os::TemporaryFile file(path, bytes, fs::perms::owner_read | fs::perms::owner_write);
    return file.mapping();
  });
}

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return extension;
}

std::string read_kernel(const fs::path& path) {
  // Past any source that the library accepts, so that it states the limit.
  constexpr std::size_t enough = 5 << 20;
  return attempt("read", path, [&] {
    if (fs::is_directory(path)) throw std::system_error(EISDIR, std::generic_category());
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::system_error(errno, std::generic_category());
    std::string text(enough, '\0');
    text.resize(static_cast<std::size_t>(file.read(text.data(), enough).gcount()));
    return text;
  });
}

void flush_standard_output() {
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
}

OutputFile::OutputFile(const fs::path& path, std::uint64_t bytes)
    : path_(fs::weakly_canonical(path)) {
  const fs::file_status old = fs::status(path_);
  if (fs::exists(old) && !fs::is_regular_file(old))
    fail("cannot write '{}': it is not a regular file", path.string());
  file_ = attempt("write", path, [&] {
    return std::make_unique<os::TemporaryFile>(
        path_.parent_path() / temporary_name(), bytes,
        fs::exists(old) ? std::optional(old.permissions()) : std::nullopt);
  });
}

void OutputFile::flush() const {
  attempt("write", path_, [&] { file_->flush(); });
}

void OutputFile::commit() const {
  attempt("write", path_, [&] { file_->keep_as(path_); });
}

}  // namespace quire::cli
