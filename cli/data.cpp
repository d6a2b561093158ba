#include "data.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "npy.hpp"
#include "support/fail.hpp"

namespace quire::cli {

namespace {

using u64 = std::uint64_t;

/// Refuses a format that would otherwise pass for raw bytes.
bool names_npy(const std::string& file) {
  std::string extension = std::filesystem::path(file).extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  for (const char* other : {".npz", ".csv", ".tsv", ".txt", ".json", ".gz", ".pt", ".png"}) {
    if (extension == other)
      fail("'{}': {} files are not supported; use .npy, or raw bytes in the WGSL layout", file,
           other);
  }
  return extension == ".npy";
}

u64 count_of(std::span<const u64> shape) {
  return std::reduce(shape.begin(), shape.end(), u64{1}, std::multiplies());
}

template <class T>
T read(const std::byte* at) {
  T value;
  std::memcpy(static_cast<void*>(&value), at, sizeof value);
  return value;
}

std::string format_scalar(Scalar scalar, const std::byte* at) {
  switch (scalar) {
    case Scalar::i32: return fmt::to_string(read<std::int32_t>(at));
    case Scalar::u32: return fmt::to_string(read<std::uint32_t>(at));
    case Scalar::i64: return fmt::to_string(read<std::int64_t>(at));
    case Scalar::u64: return fmt::to_string(read<u64>(at));
    case Scalar::f16: return fmt::format("{:.5g}", static_cast<float>(read<Half>(at)));
    case Scalar::f32: return fmt::to_string(read<float>(at));
    default: return fmt::to_string(read<double>(at));
  }
}

std::string format_items(const DType& item, std::span<const u64> shape, const std::byte* at) {
  std::string text;
  if (!shape.empty()) {
    const u64 stride = count_of(shape.subspan(1)) * item.bytes;
    for (u64 i = 0; i < shape[0]; ++i)
      text += (i > 0 ? ", " : "") + format_items(item, shape.subspan(1), at + i * stride);
    return "[" + text + "]";
  }
  if (item.fields.empty()) return format_scalar(item.scalar, at);
  for (const DType::Field& field : item.fields) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", field.name,
                        format_items(field.type, field.shape, at + field.offset));
  }
  return "{" + text + "}";
}

/// An element a line.
void print(const NdLayout& layout, const std::byte* items) {
  const std::span<const u64> inner = std::span(layout.shape).subspan(layout.shape.empty() ? 0 : 1);
  for (u64 i = 0; i < (layout.shape.empty() ? 1 : layout.shape[0]); ++i) {
    fmt::print("{}\n",
               format_items(layout.item, inner, items + i * count_of(inner) * layout.item.bytes));
  }
  flush_standard_output();
}

u64 packed_bytes(const NdLayout& layout) { return count_of(layout.shape) * layout.item.bytes; }

}  // namespace

Mapping load(const Resource& resource, const std::string& file, bool& rounded) {
  const bool is_npy = names_npy(file);
  Mapping mapping = map_input(file);
  if (!is_npy && !has_npy_magic(mapping.bytes)) return mapping;
  try {
    const Npy npy = read_npy(mapping.bytes);
    const Converter converter(resource, npy.layout);
    const std::span items = mapping.bytes.subspan(npy.data_offset);
    if (converter.identical()) return {items.first(converter.bytes()), mapping.owner};
    Mapping converted = map_zeros(converter.bytes());
    rounded |= converter.to_wgsl(items.data(), converted.bytes);
    return converted;
  } catch (const Error& error) {
    fail("{}: {}", file, error.what());
  }
}

Output::Output(Resource resource, const std::string& file, std::uint64_t bytes)
    : resource_(std::move(resource)),
      layout_(layout_of(resource_, bytes)),
      converter_(resource_, layout_),
      is_npy_(names_npy(file)) {
  if (file == "-") return;
  const std::string header = is_npy_ ? npy_header(layout_) : "";
  header_bytes_ = header.size();
  file_ =
      std::make_unique<OutputFile>(file, is_npy_ ? header.size() + packed_bytes(layout_) : bytes);
  std::ranges::copy(std::as_bytes(std::span(header)), file_->mapping().bytes.begin());
}

std::optional<Mapping> Output::direct() const {
  if (!file_ || (is_npy_ && !converter_.identical())) return std::nullopt;
  return Mapping{file_->mapping().bytes.subspan(header_bytes_), file_->mapping().owner};
}

void Output::write(std::span<const std::byte> result) const {
  if (const std::optional<Mapping> memory = direct()) {
    if (memory->bytes.data() != result.data()) std::ranges::copy(result, memory->bytes.begin());
  } else {
    // A value of fixed size may have been given without the padding at its end.
    const Mapping padded = map_zeros(result.size() < converter_.bytes() ? converter_.bytes() : 0);
    if (!padded.bytes.empty()) std::ranges::copy(result, padded.bytes.begin());
    const Mapping target = file_ ? file_->mapping() : map_zeros(packed_bytes(layout_));
    converter_.from_wgsl(padded.bytes.empty() ? result : padded.bytes,
                         target.bytes.subspan(header_bytes_).data());
    if (!file_) print(layout_, target.bytes.data());
  }
  if (file_) file_->flush();
}

void Output::commit() const {
  if (file_) file_->commit();
}

}  // namespace quire::cli
