#include <fstream>

#include "backend/native/memory.hpp"
#include "faulty_backend.hpp"
#include "os/process.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

/// A job's steps, and a check that its data is whole, given whether they all succeeded.
struct FaultedJob {
  std::function<void()> steps;
  std::function<void(bool done)> check;
};

void expect_lost(const Device& device, const Array<u32>& array, const Kernel& kernel) {
  Words untouched(3, 7);
  for (const std::function<void()>& call : std::vector<std::function<void()>>{
           [&] { array.read(0, untouched); }, [&] { array.write(0, untouched); },
           [&] { array.fill(1); }, [&] { array.resize(9); }, [&] { array.shrink_to_fit(); },
           [&] { kernel.run({array, out(untouched)}); }, [&] { sum(array); },
           [&] { std::ignore = device.array<u32>(1); }, [&] { device.mirror<u32>(1).flush(); },
           [&] { std::ignore = device.compile(a_to_b("")); }, [&] { device.wait(); }}) {
    EXPECT_REFUSED(call(), "the device is lost (a fault was injected); open a new one");
  }
  EXPECT_EQ(untouched, Words(3, 7));
}

/// Makes the first allocation, map or submit of the job fail, then the second, and so on, each time
/// on a new device.
void fail_each_call(const DeviceOptions& options,
                    const std::function<FaultedJob(const Device&, const Kernel&)>& prepare) {
  int failures = 0;
  for (bool failed = true; failed; ++failures) {
    SCOPED_TRACE(failures);
    const auto backend = std::make_shared<FaultyBackend>();
    {
      const Device device = open_on(backend, options);
      const Kernel kernel = device.compile(a_to_b("b[i] = a[i] + 1u;"));
      const Array<u32> bystander = device.upload(counting(10));
      const FaultedJob job = prepare(device, kernel);
      backend->countdown = failures + 1;
      const std::string error = error_of([&] {
        job.steps();
        device.wait();
      });
      failed = backend->countdown == 0;
      backend->countdown = -1;
      if (backend->lost) {
        EXPECT_THAT(error, HasSubstr("the device is lost (a fault was injected)"));
        expect_lost(device, bystander, kernel);
      } else {
        // A job may do without memory that it asked for.
        const bool done = error == "(no error)";
        EXPECT_TRUE(done || (failed && error.starts_with("out of"))) << error;
        job.check(done);
        EXPECT_EQ(bystander.read(), counting(10));
      }
    }
    EXPECT_TRUE(std::ranges::all_of(backend->buffers, &std::weak_ptr<backend::Buffer>::expired));
  }
  EXPECT_GT(failures, 3);
}

TEST(Faults, InGrowthAndAJobOnHostMemory) {
  fail_each_call({.page_bytes = 4096}, [](const Device& device, const Kernel& kernel) {
    const Array<u32> array = device.upload(counting(1500));
    const auto result = std::make_shared<Words>(3000);
    return FaultedJob{[=] {
                        array.append(counting(1500, 1500U));
                        kernel.run({in(array.read()), out(*result)});
                      },
                      [=](bool done) {
                        EXPECT_EQ(array.read(), counting(array.size()));
                        EXPECT_EQ(*result, done ? counting(3000, 1U) : Words(3000));
                      }};
  });
}

TEST(Faults, InACheckedPingPong) {
  fail_each_call({.page_bytes = 4096}, [](const Device& device, const Kernel& kernel) {
    const Array<u32> result = device.array<u32>(2048);
    return FaultedJob{[=] {
                        kernel.run({in(counting(2048)), result},
                                   {.passes = 4, .ping_pong = {"a", "b"}, .checked = true});
                      },
                      [=](bool done) {
                        // The checked mode's report is read last, when the result is already there.
                        const Words now = result.read();
                        EXPECT_TRUE(now == counting(2048, 4U) || (!done && now == Words(2048)));
                      }};
  });
}

TEST(Faults, InAStream) {
  fail_each_call({.memory_limit = 128 * kibibyte}, [](const Device&, const Kernel& kernel) {
    const auto result = std::make_shared<Words>(30'000);
    return FaultedJob{[=] { kernel.run({in(counting(30'000)), out(*result)}); },
                      [=](bool done) { EXPECT_EQ(*result == counting(30'000, 1U), done); }};
  });
}

TEST(Faults, InAFlushThatIsTriedAgain) {
  fail_each_call({.page_bytes = 4096}, [](const Device& device, const Kernel&) {
    const auto mirror = std::make_shared<Mirror<u32>>(device, 2000);
    mirror->flush();
    mirror->set(7, 7);
    mirror->append(counting(2000, 2000U));
    return FaultedJob{[=] { mirror->flush(); },
                      [=](bool) {
                        mirror->flush();
                        EXPECT_EQ(mirror->array().read(), tabulate(4000, [](u32 i) {
                                    return i == 7 || i >= 2000 ? i : 0;
                                  }));
                      }};
  });
}

TEST(Faults, InAScan) {
  fail_each_call({}, [](const Device& device, const Kernel&) {
    const Array<u32> ones = device.upload(Words(10'000, 1));
    return FaultedJob{[=] { EXPECT_EQ(exclusive_scan(ones).read(), counting(10'000)); },
                      [=](bool) { EXPECT_EQ(ones.read(), Words(10'000, 1)); }};
  });
}

TEST(Faults, InAScanOfHostData) {
  fail_each_call({.memory_limit = 128 * kibibyte}, [](const Device& device, const Kernel&) {
    const auto sums = std::make_shared<Words>(10'000);
    return FaultedJob{[=] { exclusive_scan(device, Words(10'000, 1), *sums); },
                      [=](bool done) { EXPECT_EQ(*sums == counting(10'000), done); }};
  });
}

TEST(Faults, InOpeningADevice) {
  for (int call = 1;; ++call) {
    const auto backend = std::make_shared<FaultyBackend>();
    backend->countdown = call;
    const std::string error = error_of([&] { open_on(backend, {}); });
    if (backend->countdown != 0) break;
    EXPECT_THAT(error, HasSubstr(backend->lost ? "the device is lost" : "out of memory"));
  }
}

TEST(Faults, SmallerPagesAreTriedBeforeGivingUp) {
  const auto backend = std::make_shared<FaultyBackend>();
  backend->largest_buffer = 8 * mebibyte;
  const Device device = open_on(backend, {.page_bytes = 128 * mebibyte});
  const Array<u32> array = device.upload(counting(100));
  array.resize(5'000'000);
  EXPECT_EQ(array.page_count(), 3U);
  EXPECT_EQ(array.slice(0, 100).read(), counting(100));
  backend->largest_buffer = mebibyte;
  EXPECT_REFUSED(std::ignore = device.array<u32>(5'000'000), "the device refused");
}

TEST(Faults, ADriverThatCutsLoopsShortIsRefused) {
  const auto backend = std::make_shared<FaultyBackend>();
  backend->described.adapter.kind = Adapter::Kind::cpu;
  backend->cuts_loops = true;
  EXPECT_REFUSED(open_on(backend, {}), "after 65535, so its results cannot be trusted; install");
}

TEST(Faults, EveryDeviceHasAMemoryLimit) {
  const Device device;
  EXPECT_GT(device.limits().memory_limit, 0U);
  EXPECT_REFUSED(Device({.adapter = "no such thing"}).wait(), "no adapter matches 'no such thing'");
}

TEST(Faults, TheMachinesMemoryIsNoMoreThanItsContainers) {
  const std::filesystem::path root = testing::TempDir() + fmt::format("quire{}", os::process_id());
  const auto limit_given = [&](std::map<std::string, std::string> files) {
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root / name).parent_path());
      std::ofstream(root / name) << text << "\n";
    }
    const u64 bytes = backend::native::machine_memory_bytes(root);
    std::filesystem::remove_all(root);
    return bytes;
  };
  const std::string groups = "proc/self/cgroup";
  EXPECT_EQ(limit_given({{groups, "0::/"}, {"sys/fs/cgroup/memory.max", "5000"}}), 5000U);
  EXPECT_EQ(limit_given({{groups, "0::/pod/box"},
                         {"sys/fs/cgroup/pod/memory.max", "6000"},
                         {"sys/fs/cgroup/pod/box/memory.max", "max"}}),
            6000U);
  EXPECT_EQ(limit_given({{groups, "5:cpu:/\n4:memory:/unmounted"},
                         {"sys/fs/cgroup/memory/memory.limit_in_bytes", "7000"}}),
            7000U);
  EXPECT_GT(limit_given({{groups, "0::/"}, {"sys/fs/cgroup/memory.max", "max"}}), gibibyte);
}

TEST(Faults, ErrorsHaveKinds) {
  const auto kind_of = [](auto&& action) -> std::string_view {
    try {
      action();
    } catch (const Error& error) {
      return name_of(error.kind());
    }
    return "none";
  };
  const Device device({.memory_limit = mebibyte});
  const Array<u32> array = device.array<u32>(1);
  const Kernel kernel = device.compile(a_to_b("b[i] = a[i + 1u];"));
  EXPECT_EQ(kind_of([] { std::ignore = reflect("fn f("); }), "source");
  EXPECT_EQ(kind_of([&] { std::ignore = device.compile(a_to_b("b[i] = c;")); }), "source");
  EXPECT_EQ(kind_of([&] { std::ignore = device.compile(a_to_b("break;")); }), "source");
  EXPECT_EQ(kind_of([&] { kernel.run({array}); }), "job");
  EXPECT_EQ(kind_of([&] { kernel.run({array, array}, {.checked = true}); }), "job");
  EXPECT_EQ(kind_of([&] { array.resize(mebibyte); }), "memory");
  EXPECT_EQ(kind_of([] { Device({.adapter = "no such thing"}).wait(); }), "lost");
}

TEST(Faults, SizesThatWouldOverflowAreRefused) {
  const Device device({.memory_limit = 64 * mebibyte});
  const Array<u32> array = device.array<u32>(4);
  const u64 huge = ~u64{0};
  Words one(1);
  EXPECT_REFUSED(array.resize(huge / 4 + 2), "over the limit of 4294967295");
  EXPECT_REFUSED(std::ignore = array.slice(2, huge), "out of range");
  EXPECT_REFUSED(array.read(huge / 4 + 1, one), "out of range");
  EXPECT_REFUSED(AnyArray(device, {.bytes = 4 << 20}).resize(u32_max), "out of device memory");
  EXPECT_REFUSED(device.compile(a_to_b("b[i] = a[i];", "u32", 1))
                     .run({array, array}, {.groups = {u32_max, u32_max, u32_max}}),
                 "more dispatches than the limit");
  EXPECT_EQ(array.read(), Words(4));
}

}  // namespace
}  // namespace quire::test
