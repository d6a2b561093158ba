#include "runtime/transfer/texels.hpp"

namespace quire::runtime {

using backend::TexelCopy;

/// A level cut into pieces that fit a working buffer: whole slices, or else rows of one.
class TexelTransfers::Bands {
 public:
  Bands(const TexelTransfers& owner, const TextureShape& shape)
      : row_bytes(shape.row_bytes()),
        pitch_bytes(round_up(row_bytes, owner.context_.capabilities.textures.row_alignment)),
        shape_(shape) {
    const u64 fit = owner.transfers_.scratch_bytes() / 2 / pitch_bytes;
    rows_ = static_cast<u32>(std::clamp<u64>(fit, shape.least_copied_rows(), shape.rows()));
    slices_ = static_cast<u32>(std::clamp<u64>(fit / shape.rows(), 1, shape.slices()));
  }

  [[nodiscard]] u64 buffer_bytes() const { return round_up(pitch_bytes * rows_ * slices_, 4); }
  [[nodiscard]] u64 count() const { return in_a_slice() * divide_up(shape_.slices(), slices_); }

  [[nodiscard]] TexelCopy command(u64 number, TextureView view, backend::Buffer& buffer,
                                  bool to_texture) const {
    const auto row = static_cast<u32>(number % in_a_slice() * rows_);
    const auto slice = static_cast<u32>(number / in_a_slice() * slices_);
    return {view.texture,
            view.part.first_level,
            row,
            std::min(rows_, shape_.rows() - row),
            view.part.first_layer + slice,
            std::min(slices_, shape_.slices() - slice),
            &buffer,
            static_cast<u32>(pitch_bytes),
            to_texture};
  }

  /// Of host memory.
  [[nodiscard]] u64 bytes_of(const TexelCopy& band) const {
    return row_bytes * band.rows * band.slices;
  }

  u64 row_bytes;
  u64 pitch_bytes;

 private:
  [[nodiscard]] u64 in_a_slice() const { return divide_up(shape_.rows(), rows_); }

  TextureShape shape_;
  u32 rows_;
  u32 slices_;
};

TexelTransfers::TexelTransfers(Context& context, Queue& queue, Pool& pool, Transfers& transfers)
    : context_(context), queue_(queue), pool_(pool), transfers_(transfers) {}

Task<> TexelTransfers::repitch(const TexelCopy& band, backend::Buffer& packed, u64 row_bytes) {
  const u64 all_rows = u64{band.rows} * band.slices;
  // So that each piece fits a binding, and starts where one may.
  const u64 step = round_up(divide_up(16 * mebibyte, band.pitch_bytes), binding_alignment);
  for (u64 row = 0; row < all_rows; row += step) {
    const u64 rows = std::min(step, all_rows - row);
    const Slice tight{&packed, row * row_bytes, rows * row_bytes};
    const Slice spaced{band.buffer, row * band.pitch_bytes, rows * band.pitch_bytes};
    if (band.to_texture) {
      co_await transfers_.repitch(tight, row_bytes, spaced, band.pitch_bytes);
    } else {
      co_await transfers_.repitch(spaced, band.pitch_bytes, tight, row_bytes);
    }
  }
}

Task<> TexelTransfers::upload(TextureView to, HostArray from) {
  const Bands bands(*this, to.shape());
  const Page spaced = co_await pool_.acquire(bands.buffer_bytes());
  Page packed;
  if (bands.pitch_bytes != bands.row_bytes) packed = co_await pool_.acquire(bands.buffer_bytes());
  for (u64 n = 0, done = 0; n < bands.count(); ++n) {
    const TexelCopy band = bands.command(n, to, *spaced, true);
    const HostArray bytes = part_of(from, done, bands.bytes_of(band));
    const Region landing({(packed ? packed : spaced).get(), 0, bytes.bytes, true});
    co_await transfers_.upload(landing, bytes);
    if (packed) co_await repitch(band, *packed, bands.row_bytes);
    queue_.record(band);
    done += bytes.bytes;
  }
}

Task<> TexelTransfers::download(TextureView from, HostArray into) {
  const Bands bands(*this, from.shape());
  const Page spaced = co_await pool_.acquire(bands.buffer_bytes());
  Page packed;
  if (bands.pitch_bytes != bands.row_bytes) packed = co_await pool_.acquire(bands.buffer_bytes());
  for (u64 n = 0, done = 0; n < bands.count(); ++n) {
    const TexelCopy band = bands.command(n, from, *spaced, false);
    queue_.record(band);
    if (packed) co_await repitch(band, *packed, bands.row_bytes);
    const HostArray bytes = part_of(into, done, bands.bytes_of(band));
    const Region source({(packed ? packed : spaced).get(), 0, bytes.bytes});
    co_await transfers_.download(source, bytes);
    done += bytes.bytes;
  }
}

Task<> TexelTransfers::copy(TextureView from, TextureView to) {
  const Bands bands(*this, from.shape());
  const Page between = co_await pool_.acquire(bands.buffer_bytes());
  for (u64 n = 0; n < bands.count(); ++n) {
    queue_.record(bands.command(n, from, *between, false));
    queue_.record(bands.command(n, to, *between, true));
    co_await queue_.pace();
  }
  context_.stats.bytes_copied += from.shape().level_bytes();
}

Task<> TexelTransfers::clear(TextureView view) {
  const Bands bands(*this, view.shape());
  const Page zeros = co_await pool_.acquire(bands.buffer_bytes());
  queue_.record(backend::Clear{{zeros.get(), 0, bands.buffer_bytes()}});
  for (u64 n = 0; n < bands.count(); ++n) {
    queue_.record(bands.command(n, view, *zeros, true));
    co_await queue_.pace();
  }
}

}  // namespace quire::runtime
