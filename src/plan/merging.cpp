#include "plan/merging.hpp"

#include <cmath>
#include <cstring>

#include "plan/aliases.hpp"

namespace quire::plan {

namespace {

using analysis::Atomic;
using ir::Op;

u64 width_of(const Atomic& atomic) {
  return atomic.scalar == ir::Scalar::i64 || atomic.scalar == ir::Scalar::u64 ? 8 : 4;
}

/// Two may meet in any order if this is the same for both.
Op family_of(const Atomic& atomic) {
  return atomic.op == Op::atomic_sub        ? Op::atomic_add
         : atomic.op == Op::atomic_exchange ? Op::atomic_store
                                            : atomic.op;
}

bool sees_the_value(const Atomic& atomic) {
  return atomic.is_result_used || atomic.op == Op::atomic_compare_exchange_weak;
}

Strided places_of(const Atomic& atomic, u32 length) {
  Strided places{atomic.offset, width_of(atomic)};
  for (const auto& [count, stride] : atomic.axes)
    places.axes.push_back({count == u32_max ? length : count, static_cast<i64>(stride)});
  return places;
}

bool may_be_at(const Atomic& atomic, u64 offset) {
  if (offset < atomic.offset) return false;
  offset -= atomic.offset;
  for (const auto& [count, stride] : atomic.axes)
    offset -= std::min(offset / stride, count - 1) * stride;
  return offset == 0;
}

template <class T>
T combined(Op family, T base, T ours, T theirs) {
  if constexpr (std::is_floating_point_v<T>) {
    if (family == Op::atomic_add) return static_cast<T>(ours + (double{theirs} - base));
    if (family == Op::atomic_min) return std::fmin(ours, theirs);
    if (family == Op::atomic_max) return std::fmax(ours, theirs);
  } else {
    using Bits = std::make_unsigned_t<T>;
    switch (family) {
      case Op::atomic_add: return static_cast<T>(Bits(ours) + Bits(theirs) - Bits(base));
      case Op::atomic_min: return std::min(ours, theirs);
      case Op::atomic_max: return std::max(ours, theirs);
      case Op::atomic_and: return ours & theirs;
      case Op::atomic_or: return ours | theirs;
      case Op::atomic_xor: return ours ^ theirs ^ base;
      default: break;
    }
  }
  // Either store may have come last.
  return theirs;
}

/// For padding, that of the scalar before it.
u64 scalar_bytes_at(const Type& type, u64 offset) {
  if (type.element) return scalar_bytes_at(*type.element, offset % type.stride);
  if (type.members.empty()) return type.bytes;
  const Type::Member& member =
      *std::prev(std::ranges::upper_bound(type.members, offset, {}, &Type::Member::offset));
  return scalar_bytes_at(*member.type, offset - member.offset);
}

struct Merger {
  template <class T>
  void combine(const Atomic& atomic, std::size_t at) const {
    const auto load = [at](std::span<const std::byte> bytes) {
      T value{};
      std::memcpy(&value, &bytes[at], sizeof value);
      return value;
    };
    const T result = combined(family_of(atomic), load(base), load(ours), load(theirs));
    std::memcpy(&ours[at], &result, sizeof result);
  }

  /// For a power of two of bytes, at a multiple of it.
  template <std::size_t width>
  void take(std::size_t at) const {
    if (std::memcmp(&theirs[at], &base[at], width) == 0) return;
    const auto take_theirs = [&] { std::memcpy(&ours[at], &theirs[at], width); };
    if (std::memcmp(&ours[at], &base[at], width) == 0) return take_theirs();
    for (const Atomic* atomic : atomics) {
      if (width_of(*atomic) != width || !may_be_at(*atomic, offset + at)) continue;
      switch (atomic->scalar) {
        case ir::Scalar::f32: return combine<float>(*atomic, at);
        case ir::Scalar::i32: return combine<std::int32_t>(*atomic, at);
        case ir::Scalar::i64: return combine<i64>(*atomic, at);
        case ir::Scalar::u64: return combine<u64>(*atomic, at);
        default: return combine<u32>(*atomic, at);
      }
    }
    // Parts that race leave the value of one of them, as invocations would.
    if (scalar_bytes_at(type, offset + at) >= width) return take_theirs();
    if constexpr (width > 2) {
      take<width / 2>(at);
      take<width / 2>(at + width / 2);
    }
  }

  const Type& type;
  u64 offset;
  std::span<const std::byte> base;
  std::span<std::byte> ours;
  std::span<const std::byte> theirs;
  std::vector<const Atomic*> atomics{};
};

}  // namespace

void check_mergeable(const Program& program, const Job& job, u32 resource, bool share_elements) {
  std::vector<const Atomic*> shared;
  for (const Atomic& atomic : program.facts().atomics) {
    if (atomic.resource == resource && (share_elements || !atomic.is_in_element))
      shared.push_back(&atomic);
  }
  const Job::Bound& bound = job.bound[resource];
  const auto named = [&](const Atomic& atomic) {
    return fmt::format("{:.60} at {}", program.source().text(atomic.span),
                       program.source().locate(atomic.span));
  };
  for (const Atomic* change : shared) {
    if (change->op == Op::atomic_load) continue;
    for (const Atomic* other : shared) {
      const bool is_seen = sees_the_value(*other);
      if (!is_seen && (other->op == Op::atomic_load || family_of(*other) == family_of(*change)))
        continue;
      if (!share_bytes(places_of(*change, bound.length), places_of(*other, bound.length))) continue;
      fail("the job cannot be cut, as its parts share '{}', and {} {}", bound.name, named(*other),
           is_seen ? "would have to see what the others have done to it"
                   : "cannot be combined with " + named(*change));
    }
  }
}

void merge(const Program& program, u32 resource, u64 offset, std::span<const std::byte> base,
           std::span<std::byte> ours, std::span<const std::byte> theirs) {
  Merger merger{*program.resources()[resource].type, offset, base, ours, theirs};
  for (const Atomic& atomic : program.facts().atomics) {
    if (atomic.resource == resource && atomic.op != Op::atomic_load)
      merger.atomics.push_back(&atomic);
  }
  for (std::size_t at = 0; at + 1 < ours.size();) {
    const auto fits = [&](u64 width) {
      return (offset + at) % width == 0 && at + width <= ours.size();
    };
    if (fits(8)) {
      merger.take<8>(std::exchange(at, at + 8));
    } else if (fits(4)) {
      merger.take<4>(std::exchange(at, at + 4));
    } else {
      merger.take<2>(std::exchange(at, at + 2));
    }
  }
}

}  // namespace quire::plan
