#include "plan/aliases.hpp"

#include <algorithm>
#include <map>

#include "support/host_memory.hpp"

namespace quire::plan {

namespace {

/// The multiples of `step`, from none to `most` of them.
struct Term {
  u64 step = 0;
  u64 most = 0;
  /// The largest sum of the terms that follow.
  u64 rest = 0;
};

/// The terms descend, which leaves each few multiples to try.
bool can_sum_to(std::span<const Term> terms, u64 target) {
  if (terms.empty()) return target == 0;
  const Term& term = terms.front();
  const u64 least = target > term.rest ? divide_up(target - term.rest, term.step) : 0;
  for (u64 times = least; times <= std::min(term.most, target / term.step); ++times) {
    if (can_sum_to(terms.subspan(1), target - times * term.step)) return true;
  }
  return false;
}

bool are_packed_alike(const Program& program, const Job& job, u32 a, u32 b) {
  const Strided* first = job.bound[a].original;
  const Strided* second = job.bound[b].original;
  return first != nullptr && second != nullptr && *first == *second &&
         program.resources()[a].type->name == program.resources()[b].type->name;
}

/// A copy with another layout could not be brought up to date between passes.
void check_padded_alike(const Job::Bound& writer, const Job::Bound& reader, std::string_view name) {
  if (writer.triples != reader.triples && share_memory(writer, reader)) {
    fail("'{}' and '{}' overlap, so for several passes their vectors must lie alike", writer.name,
         name);
  }
}

/// Converting as it is moved must make no difference: what is stored must be what is loaded again,
/// and must change no other binding.
bool needs_whole_copy(const Job& job, const Job::Bound& bound) {
  if (bound.bytes <= converted_piece_bytes) return true;
  if (bound.changes() && (bound.original->lacks_members || overlaps_itself(*bound.original)))
    return true;
  const auto is_entangled = [&](const Job::Bound& other) {
    const bool is_written = bound.changes() || other.changes() || other.kind == Binding::Kind::out;
    return other.given != bound.given && is_written && share_memory(bound, other);
  };
  return std::ranges::any_of(job.bound, is_entangled) ||
         std::ranges::any_of(job.idle_outputs, is_entangled);
}

}  // namespace

bool overlaps_itself(Strided array) {
  std::ranges::sort(array.axes, {}, [](Strided::Axis axis) { return std::abs(axis.stride); });
  u64 extent = array.item_bytes;
  for (const auto [count, stride] : array.axes) {
    if (count < 2) continue;
    const auto step = static_cast<u64>(std::abs(stride));
    if (step < extent) return true;
    extent += step * (count - 1);
  }
  return false;
}

bool share_bytes(const Strided& a, const Strided& b) {
  const HostArray low = a.extent();
  const HostArray high = b.extent();
  if (!overlap(low, high)) return false;
  // Counting up from the start of one and down from the end of the other, the two offsets of a
  // shared byte add up to the distance between those places.
  std::map<u64, u64> most_by_step{{1, a.item_bytes + b.item_bytes - 2}};
  for (const Strided* array : {&a, &b}) {
    for (const auto [count, stride] : array->axes) {
      if (stride != 0) most_by_step[static_cast<u64>(std::abs(stride))] += count - 1;
    }
  }
  std::vector<Term> terms;
  Term last;
  for (const auto [step, most] : most_by_step) {
    last = {step, most, last.rest + last.step * last.most};
    terms.insert(terms.begin(), last);
  }
  return can_sum_to(terms, high.address + high.bytes - 1 - low.address);
}

bool share_memory(const Job::Bound& a, const Job::Bound& b) {
  if (a.triples != b.triples) {
    return a.on_device() && b.on_device() && a.memory == b.memory &&
           std::max(a.triples.packed(a.address), b.triples.packed(b.address)) <
               std::min(a.triples.packed(a.address + a.bytes),
                        b.triples.packed(b.address + b.bytes));
  }
  if (a.original == nullptr && b.original == nullptr) return a.overlaps(b);
  const auto taken = [](const Job::Bound& bound) {
    return bound.original != nullptr ? *bound.original : Strided{bound.address, bound.bytes};
  };
  const auto is_in_process = [](const Job::Bound& bound) {
    return bound.original != nullptr || (!bound.on_device() && bound.memory == 0);
  };
  return is_in_process(a) && is_in_process(b) && share_bytes(taken(a), taken(b));
}

void resolve_aliases(const Program& program, Job& job) {
  for (u32 w = 0; w < job.bound.size(); ++w) {
    const Job::Bound& writer = job.bound[w];
    if (writer.changes() && job.passes > 1) check_padded_alike(writer, job.count, "the grid");
    for (u32 r = 0; r < job.bound.size() && writer.changes(); ++r) {
      Job::Bound& other = job.bound[r];
      if (r == w || !share_memory(writer, other)) continue;
      if (job.swaps(w)) {
        fail("'{}' takes part in ping-pong, so it cannot share memory with '{}'", writer.name,
             other.name);
      }
      if (other.changes())
        fail("'{}' and '{}' are both writable, and share memory", writer.name, other.name);
      if (job.passes > 1) check_padded_alike(writer, other, other.name);
      if (are_packed_alike(program, job, w, r)) {
        other.given = writer.given;
        other.memory = writer.memory;
      } else if ((writer.original != nullptr || other.original != nullptr) && job.passes > 1) {
        fail("'{}' and '{}' overlap, so for several passes they must be contiguous",
             job.bound[std::min(w, r)].name, job.bound[std::max(w, r)].name);
      }
    }
  }
}

void choose_conversions(Job& job) {
  for (Job::Bound& idle : job.idle_outputs) idle.is_packed_whole = idle.original != nullptr;
  for (const Job::Bound& bound : job.bound) {
    if (bound.original == nullptr || !needs_whole_copy(job, bound)) continue;
    for (Job::Bound& same : job.bound) same.is_packed_whole |= same.given == bound.given;
  }
}

}  // namespace quire::plan
