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

}  // namespace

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
  if (a.original == nullptr && b.original == nullptr) return a.overlaps(b);
  const auto taken = [](const Job::Bound& bound) {
    return bound.original != nullptr ? *bound.original : Strided{bound.address, bound.bytes};
  };
  return !a.on_device() && !b.on_device() && a.memory == b.memory &&
         share_bytes(taken(a), taken(b));
}

void resolve_aliases(const Program& program, Job& job) {
  for (u32 w = 0; w < job.bound.size(); ++w) {
    const Job::Bound& writer = job.bound[w];
    for (u32 r = 0; r < job.bound.size() && writer.changes(); ++r) {
      Job::Bound& other = job.bound[r];
      if (r == w || !share_memory(writer, other)) continue;
      if (job.swaps(w)) {
        fail("'{}' takes part in ping-pong, so it cannot share memory with '{}'", writer.name,
             other.name);
      }
      if (other.changes())
        fail("'{}' and '{}' are both writable, and share memory", writer.name, other.name);
      if (are_packed_alike(program, job, w, r)) {
        other.given = writer.given;
        other.address = writer.address;
      } else if ((writer.original != nullptr || other.original != nullptr) && job.passes > 1) {
        fail("'{}' and '{}' overlap, so for several passes they must be contiguous",
             job.bound[std::min(w, r)].name, job.bound[std::max(w, r)].name);
      }
    }
  }
}

}  // namespace quire::plan
