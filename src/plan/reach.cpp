#include "plan/reach.hpp"

#include <bit>

#include "analysis/ranges/word_sets.hpp"
#include "plan/aliases.hpp"

namespace quire::plan {

using analysis::Access;
using analysis::Column;

namespace {

/// Enough to find where two loads leave their arrays in the widest workgroup.
constexpr u32 most_splits = 20;

/// Whether every pass reads what the operand holds before the job.
bool is_constant(const Job& job, u32 resource) {
  const Job::Bound& bound = job.bound[resource];
  const auto overwrites = [&](const Job::Bound& other) {
    return &other != &bound && other.changes() && share_memory(other, bound);
  };
  return bound.kind != Binding::Kind::out && !job.swaps(resource) &&
         std::ranges::none_of(job.bound, overwrites);
}

}  // namespace

bool Assumption::holds_for(const Request& request) const {
  return request.operands[operand].word_at(offset) == word;
}

Reach::Reach(const Program& program, const Job& job, const std::vector<Home>& homes)
    : program_(program), job_(job), homes_(homes) {
  for (const Job::Bound& bound : job.bound) {
    for (const auto [offset, word] : bound.sizes.words)
      assumptions_.push_back({static_cast<u32>(bound.given), offset, word});
  }
}

bool Reach::is_looked_at(const Column& column) const {
  if (looked_at_ == Values::none || !job_.is_uniform(column)) return false;
  return looked_at_ == Values::all || job_.bound[column.resource].is_steady_at(column.offset);
}

void Reach::look_at_values(Values which) {
  if (which <= looked_at_) return;
  looked_at_ = which;
  evaluation_.reset();
  box_.reset();
  for (const Column& column : program_.facts().ranges.columns) {
    if (!is_looked_at(column)) continue;
    const Job::Bound& bound = job_.bound[column.resource];
    assumptions_.push_back(
        {static_cast<u32>(bound.given), column.offset, bound.word_at(column.offset)});
  }
}

void Reach::ask_for_summaries() const {
  if (job_.summaries) return;
  const analysis::Ranges& ranges = program_.facts().ranges;
  std::vector<u32> wanted;
  for (u32 c = 0; c < ranges.columns.size(); ++c) {
    const Column& column = ranges.columns[c];
    // A whole array is not read for the sake of a guard.
    if (!job_.is_uniform(column) && is_constant(job_, column.resource) &&
        (c < ranges.index_columns || column.stride == 0)) {
      wanted.push_back(c);
    }
  }
  if (!wanted.empty()) throw SummariesWanted(job_, std::move(wanted));
}

IntervalSet Reach::contents(u32 column, Interval elements) const {
  const Column& place = program_.facts().ranges.columns[column];
  if (is_looked_at(place)) {
    const u32 word = job_.bound[place.resource].word_at(place.offset);
    return {word, word};
  }
  if (!job_.summaries || (*job_.summaries)[column].blocks.empty())
    return IntervalSet({analysis::any_word});
  const auto& [block_elements, blocks] = (*job_.summaries)[column];
  std::vector halves(2, analysis::no_numbers);
  for (i64 b = elements.low / block_elements; b <= elements.high / block_elements; ++b) {
    const Summary::Block& block = blocks[static_cast<std::size_t>(b)];
    for (std::size_t half = 0; half < halves.size(); ++half)
      halves[half] = hull(halves[half], {block[2 * half], block[2 * half + 1]});
  }
  return IntervalSet(std::move(halves));
}

Interval Reach::in_range_for(const Access& access) const {
  const i64 last = i64{job_.bound[access.resource].length} - 1;
  return {0, access.is_signed ? std::min<i64>(last, INT32_MAX) : last};
}

bool Reach::is_reached(const Access& access) const {
  return evaluation_.value()[access.guard].hull().high > 0;
}

void Reach::move_to(const Box& box, Interval threads) {
  if (!evaluation_) {
    analysis::JobValues values{job_.groups, {}, std::bind_front(&Reach::contents, this)};
    for (const Job::Bound& bound : job_.bound) values.lengths.push_back(bound.length);
    evaluation_.emplace(program_.facts().ranges, std::move(values));
  }
  evaluation_->move_to(box, threads);
}

const std::vector<Reach::Touch>& Reach::at(const Box& box) {
  if (std::exchange(box_, box) == box) return touches_;
  touches_.assign(job_.bound.size(), {});
  if (box.volume() == 0) return touches_;

  u32 splits = most_splits;
  add_accesses(box, {0, program_.entry_point().workgroup_size[0] - 1}, splits);
  apply_linear(box);

  for (const bool to_owner : {true, false}) {
    for (u32 r = 0; r < homes_.size(); ++r) {
      const std::optional owner = homes_[r].shares;
      if (owner && job_.bound[r].same_bytes(job_.bound[*owner]))
        touches_[to_owner ? *owner : r].elements |= touches_[to_owner ? r : *owner].elements;
    }
  }
  return touches_;
}

void Reach::add_accesses(const Box& box, Interval threads, u32& splits) {
  move_to(box, threads);
  // Surplus invocations load zeros, which must not be paired with what their neighbours load.
  const bool has_surplus = job_.summaries && box.end[0] == job_.grid().end[0] &&
                           evaluation_.value().loads_across_an_end();
  if (has_surplus && splits > 0 && (box.extent(0) > 1 || !threads.is_exact())) {
    --splits;
    if (const u64 last = box.end[0] - 1; last > box.first[0]) {
      add_accesses(box.slab(0, box.first[0], last), threads, splits);
      return add_accesses(box.slab(0, last, box.end[0]), threads, splits);
    }
    const i64 middle = (threads.low + threads.high) / 2;
    add_accesses(box, {threads.low, middle}, splits);
    return add_accesses(box, {middle + 1, threads.high}, splits);
  }
  for (const Access& access : program_.facts().ranges.accesses) {
    if (!is_reached(access)) continue;
    Touch& touch = touches_[access.resource];
    const IntervalSet& indices = evaluation_.value()[access.index];
    touch.elements |= indices & IntervalSet({in_range_for(access)});
    touch.elements.coarsen(4 * analysis::most_intervals);
    touch.stays_in_range &= indices.hull().is_within(in_range_for(access));
  }
}

/// A linear form knows when terms cancel, and covers loads that are made ahead of their conditions.
void Reach::apply_linear(const Box& box) {
  const u32 width = program_.entry_point().workgroup_size[0];
  for (u32 r = 0; r < touches_.size(); ++r) {
    const std::optional<analysis::Linear>& linear = program_.facts().resources[r].linear;
    if (!linear) continue;
    Touch& touch = touches_[r];
    touch.elements = touch.elements & analysis::as_words({linear->over(box, width)});
    touch.stays_in_range = true;
  }
  for (const Access& access : program_.facts().ranges.accesses) {
    if (const auto& linear = program_.facts().resources[access.resource].linear) {
      touches_[access.resource].stays_in_range &=
          linear->over(box, width).is_within(in_range_for(access));
    }
  }
}

std::string Reach::widest_access(u32 resource, const Box& workgroups) {
  move_to(workgroups);
  ir::Span widest;
  u64 most = 0;
  for (const Access& access : program_.facts().ranges.accesses) {
    if (homes_[access.resource].shares.value_or(access.resource) != resource) continue;
    const IntervalSet reached =
        evaluation_.value()[access.index] & IntervalSet({in_range_for(access)});
    const u64 count = is_reached(access) ? reached.count() : 0;
    if (widest.empty() || count > most) std::tie(widest, most) = std::pair(access.span, count);
  }
  if (widest.empty()) return "the kernel uses none of its elements";
  const std::string whose = !job_.groups ? "a grid that is counted on the device"
                            : workgroups.volume() > 1
                                ? fmt::format("{:.0f} workgroups", workgroups.volume())
                                : "one workgroup";
  return fmt::format("the access {:.60} at {} may range over {} of its {} elements in {}",
                     program_.source().text(widest), program_.source().locate(widest), most,
                     job_.bound[resource].length, whose);
}

Box middle_of(const Box& box) {
  Box middle = box;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    middle.first[axis] += box.extent(axis) / 2;
    middle.end[axis] = std::min(middle.first[axis] + 1, box.end[axis]);
  }
  return middle;
}

std::size_t most_runs(const Program& program) {
  return std::min(analysis::most_intervals,
                  static_cast<std::size_t>(ir::limit::resources) /
                          std::max<std::size_t>(program.resources().size(), 1) +
                      1);
}

u32 runs_for(std::size_t needed, const Program& program) {
  return static_cast<u32>(std::min(std::bit_ceil(needed), most_runs(program)));
}

}  // namespace quire::plan
