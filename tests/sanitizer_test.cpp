// The sanitizer on kernels that were written without it in mind. Its reports' words are in
// jobs.json.

#include <set>

#include "api/access.hpp"
#include "random_case.hpp"
#include "shaders.hpp"

namespace quire::test {
namespace {

/// A CPU driver takes many seconds to compile each of these kernels, so it is given the first few.
bool tries_all() { return shared_device().adapter().kind != Adapter::Kind::cpu; }

TEST(Sanitizer, IsSilentOnRaceFreeKernelsAndChangesNoAnswer) {
  const Device paged({.page_bytes = 256 << 10});
  for (u32 seed = 0; seed < (tries_all() ? RandomCase::seed_count() : 2); ++seed) {
    const RandomCase random(seed);
    const Kernel kernel = (seed % 3 == 0 ? shared_device() : paged).compile(random.source);
    const RandomCase::Data expected = random.run(kernel);
    detail::Access::state(kernel).object->forced.sanitized = true;
    ASSERT_TRUE(random.run(kernel) == expected) << "seed " << seed << random.source;
  }
}

/// A primitive, on a device that has compiled nothing else, so that its kernels can be replaced.
class Primitive {
 public:
  using Work = std::function<Words(const Array<u32>&)>;

  explicit Primitive(Work work) : work_(std::move(work)), expected_(run()) {
    with_library([&](Library& library) { originals_ = library; });
  }

  [[nodiscard]] const Words& expected() const { return expected_; }

  /// Each by all the text before it in its file, which the kernels that have it share.
  [[nodiscard]] std::set<std::string> barriers() const {
    std::set<std::string> found;
    for (const auto& [key, code] : originals_) {
      const std::string_view source = code->program().source().text();
      for (auto at = source.find(barrier); at != std::string_view::npos;
           at = source.find(barrier, at + 1)) {
        const std::string before(source.substr(at - context, context));
        if (shader_of(without(before, *code)) != shader_of(code->program())) found.insert(before);
      }
    }
    return found;
  }

  Words run_sanitized(const std::string& before_missing_barrier = "no such text") {
    with_library([&](Library& library) {
      for (const auto& [key, code] : originals_) {
        library[key] = std::make_shared<runtime::Pipelines>(without(before_missing_barrier, *code),
                                                            code->author());
        if (shader_of(library[key]->program()) == shader_of(code->program())) library[key] = code;
        library[key]->forced.sanitized = true;
      }
    });
    return run();
  }

 private:
  using Library = decltype(runtime::Runtime::library);

  static constexpr std::string_view barrier = "workgroupBarrier();";
  static constexpr std::size_t context = 120;

  static std::string shader_of(const compile::Program& program) {
    return program.text(shape_for(program, ""));
  }

  [[nodiscard]] compile::Program without(const std::string& before,
                                         const runtime::Pipelines& code) const {
    std::string source(code.program().source().text());
    if (const auto at = source.find(before + std::string(barrier)); at != std::string::npos)
      source.replace(at + before.size(), barrier.size(), barrier.size(), ' ');
    return {source,
            {.entry = code.program().entry_point().name},
            detail::Access::engine(device_)->capabilities()};
  }

  void with_library(const std::function<void(Library&)>& action) const {
    detail::Access::engine(device_)->with_runtime(
        [&](runtime::Runtime& runtime) { action(runtime.library); });
  }

  [[nodiscard]] Words run() const {
    return work_(device_.upload(tabulate(40'000, [](u32 i) { return i * 2654435761U; })));
  }

  Device device_;
  Work work_;
  Words expected_;
  Library originals_;
};

TEST(Sanitizer, IsSilentOnThePrimitivesUntilABarrierIsTakenOut) {
  std::vector<Primitive::Work> works{
      [](const Array<u32>& x) { return Words{sum(x)}; },
      [](const Array<u32>& x) { return inclusive_scan(x).read(); },
      [](const Array<u32>& x) { return inclusive_scan(x, Axis({400, 100}, 0)).read(); },
      [](const Array<u32>& x) { return inclusive_scan(x, Axis({4000, 10}, 1)).read(); },
      [](const Array<u32>& x) { return Words{argmin(x)}; },
      [](const Array<u32>& x) { return compact(x, x).read(); },
      [](const Array<u32>& x) { return argsort(x).read(); }};
  if (!tries_all()) works.resize(1);
  std::map<std::string, std::string> reports;
  for (const Primitive::Work& work : works) {
    Primitive primitive(work);
    EXPECT_TRUE(primitive.run_sanitized() == primitive.expected());
    for (const std::string& barrier : primitive.barriers()) {
      std::string& report = reports[barrier];
      if (report.find("a race") == std::string::npos)
        report = error_of([&] { primitive.run_sanitized(barrier); });
    }
  }
  EXPECT_GE(reports.size(), works.size());
  for (const auto& [barrier, report] : reports) EXPECT_THAT(report, HasSubstr("a race")) << barrier;
}

}  // namespace
}  // namespace quire::test
