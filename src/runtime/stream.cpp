// Host arrays pass through one buffer each, a window at a time. The queue keeps the steps in order,
// and the staging rings let the host fill and empty buffers while the device copies and computes.

#include "runtime/prepared.hpp"

namespace quire::runtime {

namespace {

class Stream {
 public:
  Stream(Runtime& runtime, const Call& call, Prepared& prepared, u32 resource, u32 pass)
      : runtime_(runtime),
        prepared_(prepared),
        resource_(resource),
        bound_(prepared.job.bound[resource]),
        stride_(call.kernel->program().resources()[resource].array->stride),
        reach_(
            plan::reach_of(call.kernel->program(), prepared.job, prepared.placement.homes, resource)
                .value()),
        host_(part_of(call.arguments[bound_.given].host, bound_.bytes - bound_.length * stride_,
                      bound_.length * stride_)),
        defined_(bound_.kind == Binding::Kind::out && pass == 0 ? 0 : bound_.length) {}

  [[nodiscard]] bool written() const { return bound_.written; }

  Task<> load(plan::GroupRange groups) {
    std::tie(first_, end_) =
        plan::elements_reached(reach_, bound_.length, groups.first, groups.end);
    for (u32 r = 0; r < prepared_.locations.size(); ++r) {
      if (prepared_.placement.homes[r].shares.value_or(r) != resource_) continue;
      prepared_.locations[r].paging.offset = -static_cast<i64>(first_);
    }
    co_await define_up_to(first_);
    // Windows may overlap, and then this one starts with results of the last.
    const u64 known = std::min(defined_, end_);
    co_await runtime_.transfers.upload(window(first_, known), host(first_, known));
    co_await runtime_.transfers.clear(window(known, end_));
  }

  Task<> store() {
    co_await runtime_.transfers.download(window(first_, end_), host(first_, end_));
    defined_ = std::max(defined_, end_);
  }

  /// Output that no window reaches is zero.
  Task<> define_up_to(u64 end) {
    end = std::min<u64>(end, bound_.length);
    if (end > defined_) co_await runtime_.transfers.zero(host(defined_, end));
    defined_ = std::max(defined_, end);
  }

 private:
  [[nodiscard]] HostArray host(u64 first, u64 end) const {
    return part_of(host_, first * stride_, (end - first) * stride_);
  }

  [[nodiscard]] Region window(u64 first, u64 end) const {
    const Region all{
        {prepared_.locations[resource_].pages[0].buffer, 0, (end_ - first_) * stride_, true}};
    return part_of(all, (first - first_) * stride_, (end - first) * stride_);
  }

  Runtime& runtime_;
  Prepared& prepared_;
  u32 resource_;
  const plan::Job::Bound& bound_;
  u64 stride_;
  rewrite::Linear reach_;
  HostArray host_;
  /// The elements of host memory before this hold what the kernel is to see.
  u64 defined_;
  u64 first_ = 0;
  u64 end_ = 0;
};

Task<> load(std::vector<Stream>& streams, bool written, plan::GroupRange groups) {
  for (Stream& stream : streams) {
    if (stream.written() == written && groups.first < groups.end) co_await stream.load(groups);
  }
}

}  // namespace

Task<> stream(Runtime& runtime, const Call& call, Prepared& prepared, u32 pass) {
  std::vector<Stream> streams;
  for (u32 r = 0; r < prepared.locations.size(); ++r) {
    if (prepared.is(r, plan::Home::Kind::streamed))
      streams.emplace_back(runtime, call, prepared, r, pass);
  }
  const u64 total = prepared.job.groups.value()[0];
  const u64 step = prepared.placement.window_groups;
  const auto window = [&](u64 first) {
    return plan::GroupRange{first, std::min(first + step, total)};
  };

  co_await load(streams, false, window(0));
  for (u64 first = 0; first < total; first += step) {
    co_await load(streams, true, window(first));
    const std::vector<Launch> launches =
        co_await bind_launches(runtime, call, prepared, prepared.locations, window(first));
    for (const Launch& launch : launches) record(runtime, call, prepared, launch);
    // Before these results can overwrite a margin that the next window reads.
    co_await load(streams, false, window(first + step));
    for (Stream& stream : streams) {
      if (stream.written()) co_await stream.store();
    }
    co_await runtime.queue.pace();
    if (call.progress) {
      call.progress((pass + static_cast<double>(window(first).end) / static_cast<double>(total)) /
                    prepared.job.passes);
    }
  }
  for (Stream& stream : streams) co_await stream.define_up_to(u32_max);
}

}  // namespace quire::runtime
