// A job as a list of steps. All that there is to decide is decided here, without a device; the
// runtime only carries the steps out.
#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "plan/pages.hpp"
#include "plan/trip.hpp"
#include "plan/tuning.hpp"

namespace quire::plan {

/// Some bytes that a step reads, writes or binds.
struct Place {
  enum class In : std::uint8_t {
    /// An operand's host memory, counted from its start.
    host,
    /// The same for an operand that is converted as it is moved, counted in the WGSL layout.
    converted,
    /// Host memory that is the job's alone. It starts undefined.
    spare,
    /// An operand's device array, counted from the start of the whole array.
    array,
    /// The same for one of `Triples`, counted as they say.
    triples,
    scratch,
    /// A little host memory that is lent to the job, and that its kernel uses directly.
    shared,
    /// What travels with a dispatch.
    immediates,
    /// The grid that `Fold` leaves for the dispatches after it.
    folded,
  };

  In in = In::scratch;
  /// Which operand, which scratch, or whose shared memory.
  u32 index = 0;
  u64 offset = 0;
  u64 bytes = 0;

  [[nodiscard]] bool is_on_host() const { return in <= In::spare; }
  [[nodiscard]] Place part(u64 skipped, u64 count) const {
    return {in, index, offset + skipped, count};
  }
  bool operator==(const Place&) const = default;
};

/// Device memory that is the job's alone, in pages. It starts undefined.
struct Scratch {
  std::string name;
  u64 bytes = 0;
  u64 page_bytes = 0;
  /// The rest is there only to be bound, and may be overwritten.
  u64 used_bytes = 0;
  /// Whether it is in host memory after all, which the memory limit does not count.
  bool is_spilled = false;
};

/// Texels that a step reads, writes or binds. A sampler is always an operand.
struct Surface {
  enum class In : std::uint8_t { host, operand, scratch };

  In in = In::operand;
  /// Which operand, or which of the plan's textures.
  u32 index = 0;

  bool operator==(const Surface&) const = default;
};

/// A texture that is the job's alone. It starts undefined.
struct TextureScratch {
  u32 handle = 0;
  TextureShape shape;
  /// Why a texture on the device is not used where it is.
  std::string_view reason;
};

inline constexpr std::string_view other_axes = "a third axis is not the same as layers";

/// A shader, and what is bound to each of its slots and handles.
struct Bindings {
  u32 shader = 0;
  std::vector<Place> places;
  std::vector<Surface> handles{};

  bool operator==(const Bindings&) const = default;
};

namespace step {

/// An upload, a download, or a copy within the device.
struct Move {
  Place from;
  Place to;
};
struct Zero {
  Place place;
};
/// The same two for textures. A copy takes the first `levels` of each.
struct MoveTexels {
  Surface from;
  Surface to;
  u32 levels = 1;
};
struct ZeroTexels {
  Surface surface;
};
/// Between an operand's original and a whole copy in the WGSL layout, which is its host memory.
struct Pack {
  u32 operand;
};
struct Unpack {
  u32 operand;
};
/// Turns a count on the device into a grid. One workgroup covers `unit` of it.
struct Fold {
  Place count;
  std::array<u32, 3> unit;
};
struct Dispatch {
  u32 bindings = 0;
  /// Nothing for the folded grid.
  std::optional<std::array<u32, 3>> blocks;
  std::vector<u32> parameters;
  u64 threads = 0;
  /// The fraction of its round that is done once it is.
  double reached = 1;
};
/// Fails the job if a checked shader has left a fault here.
struct Check {
  Place fault;
};
/// Takes in what the last pass has printed.
struct ReadLines {
  Place header;
  Place lines;
};
/// As `Check`, for an assertion or the sanitizer. If a `Check` follows, that reports for both,
/// since either fault may have caused the other.
struct CheckNotes {
  Place header;
};

}  // namespace step

using Step = std::variant<step::Move, step::Zero, step::MoveTexels, step::ZeroTexels, step::Pack,
                          step::Unpack, step::Fold, step::Dispatch, step::Check, step::ReadLines,
                          step::CheckNotes>;
using Steps = std::vector<Step>;

struct Warning {
  /// A kernel is warned of each cause once.
  std::string cause;
  std::string text;
};

struct Plan {
  Job job;
  /// These two are by resource, before ping-pong swaps any.
  std::vector<Home> homes{};
  std::vector<Paging> pagings{};
  /// If anything is streamed.
  std::optional<Trip> trip{};
  /// It is right only while these hold.
  std::vector<Assumption> assumptions{};

  std::vector<Scratch> scratch{};
  std::vector<TextureScratch> textures{};
  u64 shared_bytes = 0;
  u64 spare_bytes = 0;
  std::vector<passes::Shape> shaders{};
  std::vector<Bindings> bindings{};
  /// The uniforms that follow each dispatch's parameters.
  std::vector<Place> immediates{};

  Steps load{};
  /// A round is one pass, or all those of a trip. Round n is `cycle[n % cycle.size()]`, unless it
  /// is the first or the last and that is different.
  std::optional<Steps> first_round{};
  std::vector<Steps> cycle{};
  std::optional<Steps> last_round{};
  /// Brings the result of ping-pong to where it belongs. A job that is stopped has no result.
  Steps after_passes{};
  /// Once `load` is done these run even if the job is stopped, since a device array must hold what
  /// was written to it, whether or not it was copied.
  Steps write_back{};
  /// These give host memory its results, so a job that fails or is stopped leaves it alone.
  Steps finish{};

  std::vector<Warning> warnings{};

  [[nodiscard]] u32 passes_before(u32 round) const {
    return static_cast<u32>(
        std::min<u64>(u64{round} * (trip ? trip->route.passes : 1), job.passes));
  }
  [[nodiscard]] u32 passes_in(u32 round) const {
    return passes_before(round + 1) - passes_before(round);
  }
  [[nodiscard]] u32 rounds() const { return static_cast<u32>(divide_up(job.passes, passes_in(0))); }
  [[nodiscard]] const Steps& round(u32 n) const {
    if (n == 0 && first_round) return *first_round;
    return last_round && n + 1 == rounds() ? *last_round : cycle[n % cycle.size()];
  }
};

/// Throws if the request breaks a rule, or the device cannot take it. `free_bytes` is what the
/// memory limit leaves. It may throw `SummariesWanted`.
Plan plan_job(const Program& program, const Request& request, const Capabilities& device,
              u64 free_bytes, const Forced& forced = {});

/// A step a line, with long lists cut short.
std::string list_steps(const Plan& plan);

/// The plan with its reasons and its shaders, for people to read.
std::string explain(const Program& program, const Plan& plan);

}  // namespace quire::plan
