#include "formats.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "files.hpp"

namespace quire::cli {

namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view format;
  std::string_view bytes;
  std::size_t offset = 0;
  /// Where numbers might well start with those bytes, the file's name must agree.
  std::array<std::string_view, 2> extensions{};
};

constexpr std::string_view hdf5 = "\x89HDF\r\n\x1a\n";

constexpr std::array signatures{
    Signature{"a MATLAB file", "MATLAB 5.0 MAT-file"},
    Signature{"a MATLAB file", "MATLAB 7.3 MAT-file"},
    Signature{"an HDF5 file", hdf5},
    // After a block of the user's own.
    Signature{"an HDF5 file", hdf5, 512},
    Signature{"an HDF5 file", hdf5, 1024},
    Signature{"an HDF5 file", hdf5, 2048},
    Signature{"an HDF5 file", hdf5, 4096},
    Signature{"a netCDF file", "CDF", 0, {".nc", ".cdf"}},
    Signature{"a FITS file", "SIMPLE  = "},
    Signature{"an Arrow file", "ARROW1\0\0"sv},
    Signature{"a Parquet file", "PAR1", 0, {".parquet", ".pq"}},
    Signature{"a safetensors file", "{", 8, {".safetensors"}},
    Signature{"a pickle", "\x80", 0, {".pkl", ".pickle"}},
    Signature{"a WAV file", "WAVEfmt ", 8},
    Signature{"a PNG file", "\x89PNG\r\n\x1a\n"},
    Signature{"a JPEG file", "\xff\xd8\xff\xe0\0\x10JFIF"sv},
    Signature{"a JPEG file", "\xff\xd8\xff", 0, {".jpg", ".jpeg"}},
    Signature{"a GIF file", "GIF8", 0, {".gif"}},
    Signature{"a BMP file", "BM", 0, {".bmp"}},
    Signature{"a TIFF file", "II", 0, {".tif", ".tiff"}},
    Signature{"a TIFF file", "MM", 0, {".tif", ".tiff"}},
    Signature{"an OpenEXR file", "v/1\1", 0, {".exr"}},
    // With the versions that deflation and Zip64 need.
    Signature{"a zip archive", "PK\3\4\x14\0"sv},
    Signature{"a zip archive", "PK\3\4\x2d\0"sv},
    Signature{"a zip archive", "PK\3\4", 0, {".zip", ".pth"}},
    Signature{"a bzip2 file", "1AY&SY", 4},
    Signature{"an xz file", "\3757zXZ\0"sv},
    Signature{"a Zstandard file", "\x28\xb5\x2f\xfd", 0, {".zst"}},
};

}  // namespace

std::string foreign_format(const std::string& file) {
  constexpr std::array known{".csv"sv, ".gz"sv, ".json"sv, ".png"sv, ".pt"sv, ".tsv"sv, ".txt"sv};
  const std::string extension = extension_of(file);
  return std::ranges::count(known, extension) > 0 ? fmt::format("a {} file", extension) : "";
}

std::string foreign_format(const std::string& file, std::span<const std::byte> contents) {
  const std::string_view text(reinterpret_cast<const char*>(contents.data()), contents.size());
  const std::string extension = extension_of(file);
  for (const auto& [format, bytes, offset, extensions] : signatures) {
    const bool name_agrees = extensions[0].empty() ||
                             (!extension.empty() && std::ranges::count(extensions, extension) > 0);
    if (name_agrees && offset < text.size() && text.substr(offset).starts_with(bytes))
      return std::string(format);
  }
  return foreign_format(file);
}

}  // namespace quire::cli
