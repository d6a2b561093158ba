// A resource's data on its way from a file, and to one.
#pragma once

#include <optional>
#include <string>

#include "convert/bind.hpp"
#include "files.hpp"

namespace quire::cli {

std::uint64_t count_of(std::span<const std::uint64_t> shape);

/// A resource's contents, left where they are. They stand for their bytes in the WGSL layout.
class Data {
 public:
  /// For bytes that have that layout.
  explicit Data(Mapping mapping) : mapping_(std::move(mapping)) {}
  /// `mapping` starts at the first item.
  Data(Mapping mapping, const Resource& resource, NdLayout layout);

  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] bool is_converted() const { return converter_.has_value(); }
  [[nodiscard]] bool is_at(const Data& other) const {
    return mapping_.bytes.data() == other.mapping_.bytes.data();
  }
  /// The members that its records lack, as padding.
  [[nodiscard]] std::vector<std::string> left_out() const;
  [[nodiscard]] Binding bind(Binding::Kind kind) const;

  /// Gives whether a value has to be rounded, and throws for one that does not fit.
  [[nodiscard]] bool check_values() const;
  /// `target` is at least as long, and zeros.
  void copy_to(const Data& target) const;
  /// In the WGSL layout, as a copy unless it has that already.
  [[nodiscard]] Data in_memory() const;

 private:
  /// Gives whether a value was rounded.
  bool each_piece(const auto& take) const;  // NOLINT(*-nodiscard)

  Mapping mapping_;
  NdLayout layout_;
  /// Nothing for the WGSL layout.
  std::optional<Converter> converter_;
};

/// Whether it is made of pairs of floats that NumPy has a complex type for.
bool holds_complex(const Resource& resource);

struct Input {
  Data data;
  /// Whether a value of the file has to be.
  bool is_rounded = false;
  bool is_complex = false;
  bool has_bytes_for_floats = false;
};

/// A .npy file, a member of a .npz file, or raw bytes unless they are plainly something else.
Input load(const Resource& resource, const std::string& file);

/// `shape` stands for the first axis, unless it is empty.
NdLayout saved_layout(const Resource& resource, std::uint64_t bytes,
                      const std::vector<std::uint64_t>& shape);

/// Where a result is to be saved: a .npy file, a raw one, or "-" to print it.
class Output {
 public:
  Output(const Resource& resource, const std::string& file, std::uint64_t bytes, NdLayout layout,
         bool as_complex);
  /// For packed items that need no conversion.
  Output(NdLayout layout, const std::string& file);

  /// The file's own memory, or what is to be printed, so that the job can work in it.
  [[nodiscard]] const Data& data() const { return data_; }
  [[nodiscard]] std::span<std::byte> items() const { return items_.bytes; }
  /// All that can fail, before any old file is replaced.
  void write(const Data& result) const;
  void commit() const;

 private:
  void open(const std::string& file, std::uint64_t item_bytes);

  NdLayout layout_;
  bool as_complex_ = false;
  std::unique_ptr<OutputFile> file_;
  Mapping items_;
  Data data_{{}};
};

}  // namespace quire::cli
