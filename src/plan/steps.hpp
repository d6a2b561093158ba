// A job as a list of steps. All that there is to decide is decided here, without a device; the
// runtime only carries the steps out.
#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "plan/placement.hpp"

namespace quire::plan {

/// Some bytes that a step reads, writes or binds.
struct Place {
  enum class In : std::uint8_t {
    /// An operand's host memory, counted from its start.
    host,
    /// An operand's device array, counted from the start of the whole array.
    array,
    scratch,
    /// Host memory that is the job's alone, and that its kernel uses directly.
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
};

/// A shader, and what is bound to each of its slots.
struct Bindings {
  u32 shader = 0;
  std::vector<Place> places;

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
/// Between an operand's host memory and the array that it is a packed copy of.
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
  /// The fraction of its pass that is done once it is.
  double reached = 1;
};
/// Fails the job if a checked shader has left a fault here.
struct Check {
  Place fault;
};

}  // namespace step

using Step = std::variant<step::Move, step::Zero, step::Pack, step::Unpack, step::Fold,
                          step::Dispatch, step::Check>;
using Steps = std::vector<Step>;

struct Warning {
  /// A kernel is warned of each cause once.
  std::string cause;
  std::string text;
};

struct Plan {
  Job job;
  Placement placement;
  /// For each resource, before ping-pong swaps any.
  std::vector<Paging> pagings{};

  std::vector<Scratch> scratch{};
  u64 shared_bytes = 0;
  std::vector<passes::Shape> shaders{};
  std::vector<Bindings> bindings{};
  /// The uniforms that follow each dispatch's parameters.
  std::vector<Place> immediates{};

  Steps load{};
  /// Pass n is `cycle[n % cycle.size()]`, unless it is the first and that is different.
  std::optional<Steps> first_pass{};
  std::vector<Steps> cycle{};
  /// Brings the result of ping-pong to where it belongs. A job that is stopped has no result.
  Steps after_passes{};
  /// Once `load` is done these run even if the job is stopped, since a device array must hold what
  /// was written to it, whether or not it was copied.
  Steps write_back{};
  /// These give host memory its results, so a job that fails or is stopped leaves it alone.
  Steps finish{};

  std::vector<Warning> warnings{};

  [[nodiscard]] const Steps& pass(u32 n) const {
    return n == 0 && first_pass ? *first_pass : cycle[n % cycle.size()];
  }
};

/// Throws if the request breaks a rule, or the device cannot take it. `free_bytes` is what the
/// memory limit leaves.
Plan plan_job(const Program& program, const Request& request, const Capabilities& device,
              u64 free_bytes, const Forced& forced = {});

/// A step a line, with long lists cut short.
std::string list_steps(const Plan& plan);

/// The plan with its reasons and its shaders, for people to read.
std::string explain(const Program& program, const Plan& plan);

}  // namespace quire::plan
