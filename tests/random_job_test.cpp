// Draws jobs with every feature at once, and compares all the memory with job_model.hpp's.

#include <random>

#include "api/access.hpp"
#include "job_model.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using model::Index;
using model::Job;
using model::Part;

constexpr u32 most_pages = 200;

class Draw {
 public:
  explicit Draw(u32 seed) : random_(seed) {}

  u32 below(u32 count) { return static_cast<u32>(random_() % count); }
  bool one_in(u32 count) { return below(count) == 0; }
  u32 one_of(std::initializer_list<u32> values) {
    return values.begin()[below(narrow<u32>(values.size()))];
  }

  model::Kernel kernel() {
    model::Kernel kernel{.layouts = {},
                         .indices = {},
                         .width = one_of({1, 7, 32, 64, 96, 256}),
                         .guarded = one_in(2),
                         .accumulates = one_in(2)};
    const bool alike = !one_in(3);
    const bool elementwise = one_in(4);
    for (std::size_t r = 0; r < 3; ++r) {
      const u32 element = one_of({1, 1, 1, 2, 3, 4});
      kernel.layouts[r] = {one_of({0, 0, 0, 1, 5, 64}) * (element == 3 ? 1 : element), element};
      if (alike) kernel.layouts[r] = kernel.layouts[0];
      if (elementwise) continue;
      const u32 form = one_of({0, 0, 0, 0, 1, 2, r == model::Kernel::b ? 0U : 3U});
      kernel.indices[r] = {static_cast<Index::Form>(form), one_in(2) ? 0 : below(141) - 70};
    }
    return kernel;
  }

  model::Memory memory(u32 words) {
    model::Memory memory;
    for (Words& array : memory) array = tabulate(words, [&](u32) { return below(model::modulus); });
    return memory;
  }

  Job job(const model::Kernel& kernel, u32 words, u32 page_words) {
    Job job{.parts = {}, .k = below(100), .passes = one_of({1, 1, 2, 3, 4}), .checked = one_in(4)};
    const auto& layouts = kernel.layouts;
    job.ping_pong = layouts[0].header_words == layouts[1].header_words &&
                    layouts[0].element_words == layouts[1].element_words && one_in(3);
    const u32 side = below(3);
    const u32 size = one_in(20) ? 0 : one_in(2) ? words : below(words);
    for (std::size_t r = 0; r < 3; ++r) {
      const auto [header, element] = layouts[r];
      const u32 most = job.ping_pong || !one_in(4) ? size : below(words);
      Part& part = job.parts[r];
      part.array = side == 2 ? below(4) : 2 * side + below(2);
      part.words = header + (std::max(most, header) - header) / element * element;
      const u32 unit = one_of({1, 64, page_words, words});
      part.first = below((words - part.words) / unit + 1) * unit;
      if (r > 0 && job.parts[r - 1].words == part.words && one_in(3)) part = job.parts[r - 1];
    }
    const Part& b = job.parts[1];
    if (job.ping_pong && !one_in(10)) {
      job.parts[0].array = b.array ^ (one_in(2) ? 1 : 2);
      job.parts[2].array = b.array ^ 3;
    }
    job.zeroed = !b.on_device() && one_in(3);
    if (one_in(4)) {
      const Part& near = job.parts[below(2)];
      job.count = near.on_device() && near.words > 0 ? Part{near.array, near.first, 1}
                                                     : Part{below(2), below(words), 1};
    } else if (one_in(2)) {
      job.over = below(layouts[1].length(b.words) + 200);
    }
    return job;
  }

  plan::Forced forced(bool may_stream) {
    plan::Forced forced;
    if (!one_in(4)) {
      forced.tuning = {one_of({1, 2, 4, 32}), one_of({1, 2, 4, 8}),
                       static_cast<plan::Tuning::Interior>(below(4)), one_of({0, 16})};
    }
    if (may_stream && one_in(2)) forced.window_groups = one_of({1, 3, 20, 500});
    forced.tailored = one_in(3);
    return forced;
  }

 private:
  std::mt19937 random_;
};

/// The same memory as the model's, for real.
class Arrays {
 public:
  Arrays(const Device& device, const model::Memory& memory)
      : on_device_{device.upload(memory[0]), device.upload(memory[1])}, memory_(memory) {}

  std::vector<Binding> bindings(const Job& job) {
    using Kind = Binding::Kind;
    return {bind(job.parts[0], Kind::in), bind(job.parts[1], job.zeroed ? Kind::out : Kind::inout),
            bind(job.parts[2], Kind::in), uniform(job.k)};
  }

  [[nodiscard]] RunOptions options(const Job& job) const {
    RunOptions options{.passes = job.passes, .checked = job.checked};
    if (job.over) options.over = *job.over;
    if (job.count) options.over = slice(*job.count);
    if (job.ping_pong) options.ping_pong = {"a", "b"};
    return options;
  }

  const model::Memory& read() {
    for (std::size_t i = 0; i < 2; ++i) memory_[i] = on_device_[i].read();
    return memory_;
  }

 private:
  [[nodiscard]] AnyArray slice(const Part& part) const {
    return on_device_[part.array].slice(part.first, part.words);
  }

  Binding bind(const Part& part, Binding::Kind kind) {
    if (part.on_device()) return slice(part).view(Element{});
    const std::span words = std::span(memory_[part.array]).subspan(part.first, part.words);
    return {kind, HostArray::of(std::as_writable_bytes(words))};
  }

  std::array<Array<u32>, 2> on_device_;
  model::Memory memory_;
};

/// Two jobs, as one Sequence.
void try_seed(u32 seed, const Device& device) {
  Draw draw(seed);
  const auto page_words = narrow<u32>(device.limits().page_bytes / 4);
  const u32 words = 300 + draw.below((draw.one_in(8) ? most_pages - 1 : 12) * page_words);
  const model::Kernel model = draw.kernel();
  const std::array jobs{draw.job(model, words, page_words), draw.job(model, words, page_words)};
  const Kernel kernel = device.compile(model.source());
  // What a checked job that streams leaves on the host is not promised.
  detail::Access::state(kernel).object->forced = draw.forced(!jobs[0].checked && !jobs[1].checked);

  model::Memory expected = draw.memory(words);
  Arrays arrays(device, expected);
  Sequence sequence;
  for (const Job& job : jobs) sequence.add(kernel, arrays.bindings(job), arrays.options(job));
  const auto context = [&] {
    std::string text = fmt::format("seed {}\n{}\n", seed, model.source());
    for (const Job& job : jobs) {
      const std::string plan =
          job.is_refused() ? "" : kernel.explain(arrays.bindings(job), arrays.options(job));
      text += plan.substr(0, plan.find("@group"));
    }
    return text;
  };

  // The second time, the plans are kept ones.
  for (int time = 0; time < 2; ++time) {
    const char* outcome = "(no error)";
    if (std::ranges::any_of(jobs, &Job::is_refused)) {
      outcome = "ping-pong";
    } else if (!jobs[0].run(model, expected) || !jobs[1].run(model, expected)) {
      outcome = "out of range";
    }
    ASSERT_THAT(error_of([&] { sequence.run(); }), HasSubstr(outcome)) << context();
    const model::Memory& actual = arrays.read();
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const auto wrong = std::ranges::mismatch(actual[i], expected[i]).in1 - actual[i].begin();
      ASSERT_EQ(wrong, words) << "in array " << i << ", " << context();
    }
  }
}

TEST(RandomJobs, DoWhatAPlainModelDoes) {
  const std::array devices{Device({.page_bytes = 1024}),
                           Device({.page_bytes = 4096, .max_storage_buffers = 900}),
                           Device({.page_bytes = 3000, .max_workgroups = 5})};
  const u32 first = setting("QUIRE_FIRST_SEED", 0);
  const u32 end = first + setting("QUIRE_RANDOM_JOBS", 150);
  for (u32 seed = first; seed < end && !HasFailure(); ++seed)
    try_seed(seed, devices[seed % devices.size()]);
}

}  // namespace
}  // namespace quire::test
