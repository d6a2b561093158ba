#include "runtime/job/printout.hpp"

namespace quire::runtime {

namespace {

using passes::Notes;

template <class T>
Task<std::vector<T>> fetched(Runtime& runtime, Region region) {
  const auto items =
      std::make_shared<std::vector<T>>(narrow<std::size_t>(region.bytes() / sizeof(T)));
  const HostArray memory = HostArray::of(*items, items);
  co_await runtime.transfers.download(region, memory);
  co_await runtime.staging.all_landed();
  co_return std::move(*items);
}

}  // namespace

Task<> Printout::read_lines(Runtime& runtime, const plan::Program& program, const plan::Job& job,
                            Region header, Region lines) {
  const std::vector headers = co_await fetched<Notes::Header>(runtime, header);
  const std::size_t line_words = program.notes().line_words;
  u64 end = lines.bytes();
  for (const u32 printed : headers[0].lines) {
    dropped_ += printed;
    const u64 kept = given_ < most_lines ? std::min(printed, Notes::lines_a_bucket) : 0;
    const u64 bytes = 4 * kept * line_words;
    const u64 first = std::exchange(end, end - 4 * u64{Notes::lines_a_bucket} * line_words) - bytes;
    if (kept == 0) continue;
    has_gaps_ |= kept < printed;
    const std::vector words = co_await fetched<u32>(runtime, lines.part(first, bytes));
    // By invocation, and then in the order that they were printed, which is from the end.
    std::vector<std::array<u32, 4>> order;
    for (std::size_t at = 0; at < words.size(); at += line_words)
      order.push_back({words[at + 3], words[at + 2], words[at + 1], ~static_cast<u32>(at)});
    std::ranges::sort(order);
    for (auto next = order.begin(); next != order.end() && given_ < most_lines; ++next) {
      const std::span line = std::span(words).subspan(~next->back(), line_words);
      runtime.context.scheduler.caller()->lines.push_back(plan::text_of_line(program, job, line));
      ++given_;
      --dropped_;
    }
  }
}

void Printout::close(Context& context, const plan::Program& program) {
  if (dropped_ == 0) return;
  context.scheduler.caller()->lines.push_back(fmt::format(
      "{}: {} more lines were dropped{}", program.source().locate({}), std::exchange(dropped_, 0),
      has_gaps_ ? ", some perhaps from between those above" : ""));
}

Task<std::optional<Error>> read_report(Runtime& runtime, Pipelines& kernel, const plan::Job& job,
                                       Region header) {
  const std::vector headers = co_await fetched<Notes::Header>(runtime, header);
  if (headers[0].is_reported != 0) co_return plan::error_in(kernel.program(), job, headers[0]);
  if (headers[0].was_blind == 0) co_return std::nullopt;
  kernel.warn(runtime.context,
              {{"blind",
                "the sanitizer may have missed races, as the job has more invocations and "
                "barriers than it can tell apart; try a smaller one"}});
  co_return std::nullopt;
}

}  // namespace quire::runtime
