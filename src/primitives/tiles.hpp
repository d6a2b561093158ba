// How tiles.wgsl cuts an array. Device arrays and host data both take their tiles from here.
#pragma once

#include "primitives/operators.hpp"

namespace quire::primitives {

/// An array of `outer` x `length` x `inner` items, whose lines run along the middle.
struct Lines {
  u64 outer;
  u64 length;
  u64 inner;

  [[nodiscard]] u64 count() const { return outer * inner; }
  [[nodiscard]] u64 items() const { return count() * length; }
  /// A list of numbers or vectors. Its tiles are the same at any length, so it can be streamed.
  [[nodiscard]] bool is_list() const { return outer == 1 && inner <= 4; }
};

/// Whether a kernel's array has the caller's items or answers, or the totals of tiles.
enum class Holds : bool { totals, values };

/// A kernel with the shape of its workgroups, all in powers of two.
struct Tiled {
  Code code{};
  u32 columns;
  u32 seats;
  u32 stacks;
  u32 items;
  bool is_strided;

  /// A tile's positions along a line.
  [[nodiscard]] u64 rows() const { return u64{seats} * items; }
  /// The lines that the tiles' totals make.
  [[nodiscard]] Lines totals(const Lines& lines) const {
    return {lines.outer, divide_up(lines.length, rows()), lines.inner};
  }

  /// `start` positions came before these lines. Only a scan has a third array, and a `kind`.
  [[nodiscard]] runtime::Call job(const Lines& lines, std::initializer_list<Data> arrays,
                                  u64 start = 0, Scan kind = Scan::exclusive) const;
};

/// Chooses the kernels of one reduction or scan.
class Tiler {
 public:
  Tiler(const Device& device, Operator op, bool scans, bool streams);

  [[nodiscard]] const Operator& op() const { return op_; }
  /// `result` counts only if a line is one tile. More tiles always give totals.
  [[nodiscard]] Tiled reducer(const Lines& lines, Holds source, Holds result) const;
  /// It has the tiles of the reducer for those lines.
  [[nodiscard]] Tiled scanner(const Lines& lines, Holds both) const;

 private:
  [[nodiscard]] Tiled shape_for(const Lines& lines) const;
  [[nodiscard]] Tiled kernel(const Lines& lines, bool is_scanner, Holds source, Holds result) const;

  const Device& device_;
  Operator op_;
  bool scans_;
  bool streams_;
  /// How far apart a workgroup's first and last items may lie: to be bound, and to be streamed.
  u64 bound_bytes_ = UINT64_MAX;
  u64 window_bytes_ = UINT64_MAX;
};

}  // namespace quire::primitives
