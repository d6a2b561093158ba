// The rules that a job must keep, checked before the device sees any of it.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include <quire/kernel.hpp>

#include "compile/program.hpp"
#include "support/remarks.hpp"
#include "support/repacking.hpp"

namespace quire::plan {

using compile::Program;

/// Of the first words of a `uniform`, those that are expected to stay as they are.
using SteadyWords = std::bitset<64>;

/// Whether a device array is a Mirror's.
enum class Mirroring : std::uint8_t { none, never_flushed, flushed };

/// A device array whose vectors of three lack their padding. Its bytes are counted as if they had
/// it.
struct Triples {
  u32 scalar_bytes = 0;
  /// Of the whole array, before its first vector would start.
  u32 skipped_bytes = 0;

  bool operator==(const Triples&) const = default;
  explicit operator bool() const { return scalar_bytes != 0; }
  /// Where a byte that is so counted really is.
  [[nodiscard]] u64 packed(u64 offset) const {
    return *this ? skipped_bytes + offset / 4 * 3 : offset;
  }
};

/// A binding, as far as planning needs to know it.
struct Operand {
  std::string name{};
  Binding::Kind kind = Binding::Kind::array;
  Element element{};
  /// Which device array, or which space of host memory, and the bytes of it that are bound.
  u64 memory = 0;
  u64 address = 0;
  u64 bytes = 0;
  /// Of the whole device array.
  u64 page_bytes = 0;
  u64 capacity_bytes = 0;
  /// How much of its start is one allocation.
  u64 joined_bytes = 0;
  /// The user's own array, if those bytes only stand for it in the WGSL layout.
  const Strided* original = nullptr;
  /// The bytes of a `uniform`. They last only while the job is planned.
  std::span<const std::byte> value{};
  SteadyWords steady{};
  /// For a texture, an image or a sampler.
  std::shared_ptr<const detail::Handle> handle{};
  /// Of a device array, which may be an application's buffer.
  Uses uses = use::all;
  Mirroring mirroring = Mirroring::none;
  Triples triples{};
  std::shared_ptr<const detail::Remarks> remarks{};

  [[nodiscard]] bool on_device() const { return kind == Binding::Kind::array; }
  [[nodiscard]] u32 word_at(u64 offset) const;
  [[nodiscard]] bool is_steady_at(u64 offset) const {
    return offset / 4 < steady.size() && steady[static_cast<std::size_t>(offset / 4)];
  }
  [[nodiscard]] bool overlaps(const Operand& other) const;
  [[nodiscard]] bool same_bytes(const Operand& other) const;
};

struct GridRequest {
  std::optional<std::array<i64, 3>> size{};
  std::optional<Operand> array{};

  [[nodiscard]] bool given() const { return size || array; }
};

/// The words of one of the kernel's columns, roughly. Without blocks it tells nothing.
struct Summary {
  /// The least and the greatest of those below 2^31, and then of the rest, so that a -1 for "none"
  /// hides nothing. The least is the greater where there are none.
  using Block = std::array<u32, 4>;

  u32 block_elements = 1;
  std::vector<Block> blocks{};
};

struct Request {
  std::vector<Operand> operands{};
  GridRequest over{};
  GridRequest groups{};
  u32 passes = 1;
  PingPong ping_pong{};
  bool checked = false;
  bool sanitize = false;
  /// Whether shaders are to be made for these very lengths and steady words.
  bool tailored = false;
  /// The only workgroups that are to run, for a job of one pass.
  std::optional<analysis::Box> part{};
  /// By column, once they have been wanted.
  std::shared_ptr<const std::vector<Summary>> summaries{};
};

/// For the kernel's notes, which are the job's own.
inline constexpr std::size_t no_operand = u32_max;

/// A request that keeps the rules.
struct Job {
  struct Bound : Operand {
    /// Its place among the request's operands. A grid on the device comes after them.
    std::size_t given = 0;
    /// Of a runtime-sized array.
    u32 length = 0;
    /// Whether a dispatch may write to it. In ping-pong, both sides are written.
    bool written = false;
    /// Whether its original is converted before and after the job, and not as it is moved.
    bool is_packed_whole = false;
    /// Empty unless the job is tailored.
    passes::Sizes sizes{};

    /// Whether the writes reach its memory. Host memory that ping-pong starts from is only read.
    [[nodiscard]] bool changes() const {
      return written && kind != Binding::Kind::in && kind != Binding::Kind::uniform;
    }
  };

  /// A texture or a sampler.
  struct Handle : Bound {
    /// As the kernel sees it, and where that is in the texture that was given.
    TextureShape shape{};
    TexturePart part{};
    /// Whether it cannot be bound as it is, being on the host or having other axes.
    bool is_copied = false;
    /// What the texture that is bound is for, and what the kernel needs of it.
    Uses uses = 0;
    Uses needs = 0;

    [[nodiscard]] bool is_sampler() const { return handle->sampling.has_value(); }
  };

  /// One for each of the program's resources, and for each of its handles.
  std::vector<Bound> bound;
  std::vector<Handle> handles;
  /// Operands for `out` that the entry point does not use. They still come back as zeros.
  std::vector<Bound> idle_outputs;
  /// Workgroups, or else the array that holds the count, and how much of it one workgroup covers.
  std::optional<std::array<u32, 3>> groups;
  /// What was asked for, before it was rounded up to those workgroups, if it was in invocations.
  std::array<u64, 3> invocations{};
  bool has_default_grid = false;
  std::optional<analysis::Box> part;
  Bound count{};
  std::array<u32, 3> count_unit{1, 1, 1};
  u32 passes = 1;
  /// Among the resources, or else among the handles.
  std::optional<std::pair<u32, u32>> ping_pong;
  std::optional<std::pair<u32, u32>> texture_ping_pong;
  bool checked = false;
  /// Whether it can fail once it has run, which must then leave host memory as it was.
  bool can_fail = false;
  bool tailored = false;
  std::shared_ptr<const std::vector<Summary>> summaries{};

  [[nodiscard]] bool is_line() const { return groups && (*groups)[1] == 1 && (*groups)[2] == 1; }
  /// Those that run, or all that there may be if they are counted on the device.
  [[nodiscard]] analysis::Box grid() const {
    if (part) return *part;
    const auto [x, y, z] = groups.value_or(std::array<u32, 3>{u32_max, u32_max, u32_max});
    return {{}, {x, y, z}};
  }
  /// Whether the plan has the word, and every pass sees the same.
  [[nodiscard]] bool is_uniform(const analysis::Column& column) const {
    return bound[column.resource].kind == Binding::Kind::uniform && column.stride == 0 &&
           !swaps(column.resource);
  }
  [[nodiscard]] bool swaps(u32 resource) const {
    return ping_pong && (resource == ping_pong->first || resource == ping_pong->second);
  }
  [[nodiscard]] bool swaps_texture(u32 handle) const {
    return texture_ping_pong &&
           (handle == texture_ping_pong->first || handle == texture_ping_pong->second);
  }
  /// The resource itself, unless it swaps.
  [[nodiscard]] u32 partner_of(u32 resource) const {
    return ping_pong && swaps(resource) ? ping_pong->first + ping_pong->second - resource
                                        : resource;
  }
};

Job check_job(const Program& program, const Request& request, const Capabilities& device);

/// Whether the entry point has any way to write to it.
bool writes(const Program& program, const Resource& resource);

/// The resources that so many bindings without names stand for. Throws if they are too few or many.
std::vector<const Resource*> in_order(const Program& program, std::size_t count);

/// Throws, listing the right names, if the source has no such resource.
const Resource& resource_named(const Program& program, std::string_view name);

/// What a checked job did wrong.
std::string describe(const passes::Fault& fault, const Job& job);

/// "f32", "3 x u32", "records of 20 bytes".
std::string describe(Element element);

}  // namespace quire::plan
