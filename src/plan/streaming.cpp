#include "plan/streaming.hpp"

#include <algorithm>
#include <bit>

namespace quire::plan {

namespace {

using analysis::Linear;

/// Windows that fill the staging ring are enough to keep the link busy.
constexpr u64 ideal_window_bytes = 96 * mebibyte;
constexpr u64 worth_streaming_bytes = 4 * ideal_window_bytes;

class StreamChooser {
 public:
  StreamChooser(const Program& program, const Job& job, const Capabilities& device, u64 free_bytes,
                const std::vector<Home>& homes)
      : program_(program),
        job_(job),
        device_(device),
        free_bytes_(free_bytes),
        homes_(homes),
        reaches_(homes.size()),
        obstacles_(homes.size()) {
    for (u32 r = 0; r < homes.size(); ++r) {
      if (takes_memory(r)) obstacles_[r] = find_obstacle(r);
    }
  }

  /// Workgroups in a window, or 0 for no streaming.
  u32 choose(std::optional<u32> forced_groups) {
    const bool must = resident_bytes(false) > free_bytes_;
    // A checked job that fails must leave host memory as it was.
    const bool pays = job_.passes == 1 && !job_.checked &&
                      resident_bytes(false) - resident_bytes(true) > worth_streaming_bytes;
    const u64 most = forced_groups.value_or(pays ? u32_max : 0);
    if (!must && most == 0) return 0;
    u32 groups = 0;
    do {
      groups = largest_window(most != 0 ? most : u32_max);
    } while (groups != 0 && keep_overtaken_reader(groups));
    if (groups == 0 && must) refuse();
    return groups;
  }

  [[nodiscard]] bool streams(u32 r) const { return reaches_[r].has_value(); }

 private:
  [[nodiscard]] bool takes_memory(u32 r) const {
    return homes_[r].kind == Home::Kind::temporary && !homes_[r].shares;
  }

  [[nodiscard]] u64 stride(u32 r) const { return program_.resources()[r].array->stride; }

  std::string find_obstacle(u32 r) {
    if (job_.bound[r].on_device())
      return fmt::format("it is a copy of a device array, since {}", homes_[r].reason);
    if (job_.ping_pong) return "ping-pong keeps its arrays on the device";
    const auto reach =
        program_.resources()[r].array ? reach_of(program_, job_, homes_, r) : std::nullopt;
    if (!reach || reach->per_group == 0 || job_.bound[r].length == 0)
      return why_not_windowed(program_, job_, r);
    reaches_[r] = reach;
    return "";
  }

  [[nodiscard]] u64 resident_bytes(bool streaming) const {
    u64 bytes = job_.checked ? binding_alignment : 0;
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (!takes_memory(r)) continue;
      const Resource& resource = program_.resources()[r];
      // A window that starts or ends within a word is patched in through a buffer of its own.
      if (streaming && streams(r) && stride(r) % 4 != 0) bytes += binding_alignment;
      if (resource.header_bytes > 0) bytes += buffer_bytes_for(resource.type->bytes);
      if (!streaming || !streams(r)) bytes += buffer_bytes_for(job_.bound[r].bytes);
    }
    return bytes;
  }

  /// A power of two, so that windows end where blocks and pages do.
  [[nodiscard]] u32 largest_window(u64 most_groups) const {
    if (!job_.groups || resident_bytes(true) >= free_bytes_) return 0;
    const u64 room = free_bytes_ - resident_bytes(true);
    for (u64 groups = std::min(std::bit_ceil(u64{(*job_.groups)[0]}), std::bit_floor(most_groups));
         groups > 0; groups /= 2) {
      u64 total = 0;
      u64 largest = 0;
      for (u32 r = 0; r < homes_.size(); ++r) {
        if (!streams(r)) continue;
        const u64 bytes = window_elements(*reaches_[r], job_.bound[r].length, groups) * stride(r);
        total += buffer_bytes_for(bytes);
        largest = std::max(largest, bytes);
      }
      if (total == 0) return 0;
      const bool small_enough = groups == 1 || total <= ideal_window_bytes + mebibyte;
      if (small_enough && total <= room && largest <= device_.page_bytes)
        return static_cast<u32>(groups);
    }
    return 0;
  }

  /// A reader is uploaded one window ahead of the results that overwrite it. One that looks further
  /// back than that stays resident.
  bool keep_overtaken_reader(u32 groups) {
    for (u32 r = 0; r < homes_.size(); ++r) {
      for (const u32 w : homes_[r].snapshot_of) {
        if (!streams(r) || !streams(w)) continue;
        const Linear& read = *reaches_[r];
        const Linear& write = *reaches_[w];
        const auto byte = [&](u32 x, i64 index) {
          return static_cast<i64>(job_.bound[x].address + program_.resources()[x].header_bytes) +
                 index * static_cast<i64>(stride(x));
        };
        if (stride(r) == stride(w) && read.per_group == write.per_group &&
            byte(r, read.per_group * (groups + 1) + read.low) >=
                byte(w, std::max(write.high + 1, write.per_group + write.low))) {
          continue;
        }
        reaches_[r].reset();
        obstacles_[r] = fmt::format("'{}' would overwrite it too early", job_.bound[w].name);
        return true;
      }
    }
    return false;
  }

  [[noreturn]] void refuse() const {
    std::string reasons;
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (!takes_memory(r)) continue;
      reasons += fmt::format(
          "\n  '{}' ({}) {}", job_.bound[r].name, readable_bytes(job_.bound[r].bytes),
          streams(r)
              ? fmt::format("can stream, in windows of at least {}",
                            readable_bytes(window_elements(*reaches_[r], job_.bound[r].length, 1) *
                                           stride(r)))
              : "cannot stream: " + obstacles_[r]);
    }
    fail(Error::Kind::memory,
         "the job needs more device memory than the {} that the memory limit leaves:{}",
         readable_bytes(free_bytes_), reasons);
  }

  const Program& program_;
  const Job& job_;
  const Capabilities& device_;
  u64 free_bytes_;
  const std::vector<Home>& homes_;
  std::vector<std::optional<Linear>> reaches_;
  std::vector<std::string> obstacles_;
};

}  // namespace

void choose_streams(const Program& program, const Job& job, const Capabilities& device,
                    u64 free_bytes, const Forced& forced, Placement& placement) {
  u64 most_needed = 0;
  for (const Job::Bound& bound : job.bound) most_needed += 2 * buffer_bytes_for(bound.bytes);
  if (most_needed < std::min(free_bytes, worth_streaming_bytes) && !forced.window_groups) return;

  StreamChooser chooser(program, job, device, free_bytes, placement.homes);
  placement.window_groups = chooser.choose(forced.window_groups);
  for (u32 r = 0; r < placement.homes.size() && placement.window_groups != 0; ++r) {
    Home& home = placement.homes[r];
    if (chooser.streams(home.shares.value_or(r))) home.kind = Home::Kind::streamed;
  }
}

u64 window_elements(const Linear& reach, u32 length, u64 groups) {
  const auto span = static_cast<u64>(reach.high - reach.low + 1);
  return std::min<u64>(static_cast<u64>(reach.per_group) * (groups - 1) + span, length);
}

}  // namespace quire::plan
