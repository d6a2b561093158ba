#include "plan/caravan.hpp"

namespace quire::plan {

Caravan::Caravan(const Program& program, Plan& plan, std::span<Residence> residences, u32 round)
    : plan_(plan), trip_(plan.trip.value()) {
  const Job& job = plan.job;
  for (u32 r = 0; r < residences.size(); ++r) {
    if (plan.homes[r].kind != Home::Kind::streamed || plan.homes[r].shares) continue;
    const Place origin = residences[r].parts.back();
    const bool is_output = job.bound[r].kind == Binding::Kind::out;
    Window::Backing backing{origin, round == 0 && is_output};
    bool changes = job.bound[r].written;
    bool is_spare = false;
    if (job.swaps(r)) {
      const u32 to = job.ping_pong.value().second;
      const auto is_written_in = [&](u32 pass) { return (r == to) == (pass % 2 == 0); };
      is_spare = !is_written_in(job.passes - 1);
      backing.home =
          is_spare ? Place{Place::In::spare, 0, 0, origin.bytes} : residences[to].parts.back();
      backing.is_new = round == 0 && (is_output || backing.home != origin);
      if (!is_output) backing.source = origin;
      changes = round == 0 || plan.passes_in(round) > 1 || is_written_in(plan.passes_before(round));
    }
    members_.push_back({r,
                        {residences[r], trip_.alternates, program.resources()[r].array->stride,
                         trip_.windows[r], backing},
                        changes});
    if (is_spare && round + 1 == plan.rounds()) members_.back().needed_later = reloaded_later(r);
  }
}

std::vector<IntervalSet> Caravan::reloaded_later(u32 r) const {
  const std::vector<Stop>& stops = trip_.stops;
  std::vector<IntervalSet> later(stops.size() + 1);
  for (std::size_t n = stops.size(); n-- > 1;) {
    const IntervalSet& held = stops[n].held[r];
    later[n - 1] = later[n] | (held - kept_between(stops[n - 1].held[r], held, trip_.windows[r]));
  }
  return later;
}

void Caravan::leave(Steps& steps, Member& member, const IntervalSet& next) {
  if (!member.changes) return;
  IntervalSet leaving = member.window.held() - member.window.kept_for(next);
  if (member.needed_later) leaving = leaving & (*member.needed_later)[stop_];
  const Place& home = member.window.home();
  if (home.in == Place::In::spare && !leaving.empty()) plan_.spare_bytes = home.bytes;
  member.window.store(steps, leaving);
}

void Caravan::arrive(Steps& steps, std::size_t stop) {
  const std::vector<IntervalSet>& held = trip_.stops[stop].held;
  const auto move = [&](bool written) {
    for (Member& member : members_) {
      if (plan_.job.bound[member.resource].written == written)
        member.window.move_to(steps, held[member.resource]);
    }
  };
  // Before the last stop's results can overwrite a margin that this one reads.
  move(false);
  for (Member& member : members_) leave(steps, member, held[member.resource]);
  move(true);
  stop_ = stop;
}

void Caravan::finish(Steps& steps) {
  for (Member& member : members_) {
    leave(steps, member, {});
    if (!plan_.job.swaps(member.resource)) member.window.zero_the_rest(steps);
  }
}

}  // namespace quire::plan
