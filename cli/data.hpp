// A resource's data on its way from a file, and to one.
#pragma once

#include <optional>
#include <string>

#include "convert/convert.hpp"
#include "files.hpp"

namespace quire::cli {

/// The file's contents in the WGSL layout. Sets `rounded` if a value had to be.
Mapping load(const Resource& resource, const std::string& file, bool& rounded);

/// Where a result is to be saved: a .npy file, a raw one, or "-" to print it.
class Output {
 public:
  Output(Resource resource, const std::string& file, std::uint64_t bytes);

  /// The file's own memory, if it has the WGSL layout, so that the job can work in it.
  [[nodiscard]] std::optional<Mapping> direct() const;
  /// All that can fail, before any old file is replaced.
  void write(std::span<const std::byte> result) const;
  void commit() const;

 private:
  Resource resource_;
  NdLayout layout_;
  Converter converter_;
  bool is_npy_;
  std::size_t header_bytes_ = 0;
  std::unique_ptr<OutputFile> file_;
};

}  // namespace quire::cli
