#include "png.hpp"

#include <csetjmp>
#include <cstdio>
#include <cstring>

#include <png.h>

#include "support/fail.hpp"

namespace quire::cli {

namespace {

constexpr std::size_t png_magic_bytes = 8;
/// Deflate cannot pack more bytes than these into one.
constexpr std::uint64_t most_inflation = 1032;

/// libpng's state for one file.
class PngStream {
 public:
  /// For writing.
  PngStream() : png(png_create_write_struct(PNG_LIBPNG_VER_STRING, this, stop, ignore)) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_write_fn(png, this, put, [](png_structp) {});
  }

  explicit PngStream(std::span<const std::byte> file)
      : png(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, stop, ignore)),
        unread_(file),
        is_reading_(true) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, take);
  }

  ~PngStream() {
    is_reading_ ? png_destroy_read_struct(&png, &info, nullptr)
                : png_destroy_write_struct(&png, &info);
  }
  PngStream(const PngStream&) = delete;
  PngStream& operator=(const PngStream&) = delete;

  /// libpng leaves by longjmp when it fails, so `calls` may hold nothing that has a destructor.
  void attempt(const auto& calls) {
    if (setjmp(png_jmpbuf(png)) != 0)
      fail("{}: {}", is_reading_ ? "it is a damaged PNG file" : "cannot make a PNG file",
           reason_.data());
    calls();
  }

  PngHeader read_header() {
    if (!has_png_magic(unread_)) fail("it does not start as a PNG file does");
    const std::uint64_t file_bytes = unread_.size();
    attempt([&] {
      // The device's limit is the one to state.
      png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      // Only the chunks that hold the picture are read, and none may be dropped for its checksum.
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
      png_read_info(png, info);
    });
    const int colours = png_get_color_type(png, info);
    const PngHeader header{
        png_get_image_width(png, info), png_get_image_height(png, info),
        colours == PNG_COLOR_TYPE_PALETTE ? 8U : png_get_bit_depth(png, info),
        colours == PNG_COLOR_TYPE_GRAY && png_get_valid(png, info, PNG_INFO_tRNS) == 0};
    if (png_get_rowbytes(png, info) > file_bytes * most_inflation / header.height) {
      fail("it is cut off: {} bytes cannot hold a picture of {} x {}", file_bytes, header.width,
           header.height);
    }
    return header;
  }

  png_structp png;
  png_infop info = png_create_info_struct(png);
  std::vector<std::byte> written;

 private:
  static PngStream& of(png_structp png) { return *static_cast<PngStream*>(png_get_error_ptr(png)); }

  static void ignore(png_structp, png_const_charp) {}

  static void stop(png_structp png, png_const_charp reason) {
    std::snprintf(of(png).reason_.data(), of(png).reason_.size(), "%s", reason);
    png_longjmp(png, 1);
  }

  static void take(png_structp png, png_bytep into, std::size_t bytes) {
    std::span<const std::byte>& unread = of(png).unread_;
    if (bytes > unread.size()) png_error(png, "it is cut off");
    std::memcpy(into, unread.data(), bytes);
    unread = unread.subspan(bytes);
  }

  static void put(png_structp png, png_bytep from, std::size_t count) {
    const std::span bytes = std::as_bytes(std::span(from, count));
    bool fits = true;
    try {
      of(png).written.insert(of(png).written.end(), bytes.begin(), bytes.end());
    } catch (const std::bad_alloc&) {
      fits = false;
    }
    if (!fits) png_error(png, "there is not enough memory");
  }

  std::span<const std::byte> unread_;
  bool is_reading_ = false;
  std::array<char, 256> reason_{};
};

void use_own_byte_order(png_structp png) {
  if constexpr (std::endian::native == std::endian::little) png_set_swap(png);
}

}  // namespace

bool has_png_magic(std::span<const std::byte> file) {
  return file.size() >= png_magic_bytes &&
         png_sig_cmp(reinterpret_cast<png_const_bytep>(file.data()), 0, png_magic_bytes) == 0;
}

PngHeader read_png_header(std::span<const std::byte> file) { return PngStream(file).read_header(); }

Mapping decode_png(std::span<const std::byte> file) {
  PngStream stream(file);
  const PngHeader header = stream.read_header();
  const std::uint64_t row_bytes = std::uint64_t{header.width} * 4 * header.sample_bytes();
  const Mapping samples = map_zeros(row_bytes * header.height);
  stream.attempt([&, png = stream.png] {
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    use_own_byte_order(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, stream.info);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::uint32_t y = 0; y < header.height; ++y)
        png_read_row(png, reinterpret_cast<png_bytep>(&samples.bytes[y * row_bytes]), nullptr);
    }
    png_read_end(png, nullptr);
  });
  return samples;
}

std::vector<std::byte> encode_png(const PngHeader& header, std::span<const std::byte> samples) {
  PngStream stream;
  const std::size_t row_bytes = samples.size() / header.height;
  stream.attempt([&, png = stream.png] {
    png_set_IHDR(png, stream.info, header.width, header.height, static_cast<int>(header.bits),
                 header.is_grey ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, stream.info);
    use_own_byte_order(png);
    for (std::uint32_t y = 0; y < header.height; ++y)
      png_write_row(png, reinterpret_cast<png_const_bytep>(&samples[y * row_bytes]));
    png_write_end(png, nullptr);
  });
  return std::move(stream.written);
}

}  // namespace quire::cli
