// Runs jobs.json, which the browser's tests run too. Arrays are u32. A binding given as a name is
// the same memory as that one, and one listed in `raw` is passed as bytes. So are the
// texels of one that `images` gives a size.

#include <fstream>

#include <nlohmann/json.hpp>

#include "faulty_backend.hpp"
#include "support.hpp"
#include "support/textures.hpp"

namespace quire::test {
namespace {

using Json = nlohmann::json;

Grid grid_of(const Json& options, const char* key) {
  if (!options.contains(key)) return {};
  Words size = options[key];
  size.resize(3, 1);
  return {size[0], size[1], size[2]};
}

Binding image_of(Binding::Kind kind, HostArray memory, const Json& image) {
  std::vector<std::int64_t> size;
  for (const char* axis : {"width", "height", "depth"}) {
    if (image.contains(axis)) size.push_back(image[axis]);
  }
  memory.element = {};
  return {kind, memory, Extent(size), image.value("format", "")};
}

void run(const Device& device, const Json& job) {
  std::string source;
  for (const std::string line : job["wgsl"]) source += line + "\n";
  const Kernel kernel =
      device.compile(source, {.overrides = job.value("overrides", Json::object())});
  std::map<std::string, Words> arrays;
  std::vector<Binding> bindings;
  for (const auto& [name, given] : job["given"].items()) {
    Words& words = given.is_string() ? arrays.at(given) : arrays[name] = given.get<Words>();
    HostArray memory = HostArray::of(words);
    if (job.contains("raw") && job["raw"][0] == name) memory.element = {};
    const auto kind = is_written(kernel.resource(name)) ? Binding::Kind::inout : Binding::Kind::in;
    const bool is_image = job.contains("images") && job["images"].contains(name);
    bindings.emplace_back(
        name, is_image ? image_of(kind, memory, job["images"][name]) : Binding(kind, memory));
  }
  const Json samplers = job.value("samplers", Json::object());
  for (const auto& [name, sampler] : samplers.items()) {
    bindings.emplace_back(
        name, Sampler({sampler.value("filter", "nearest"),
                       sampler.value("address", "clamp-to-edge"), sampler.value("compare", "")}));
  }
  const Json options = job.value("options", Json::object());
  const std::array<std::string, 2> swapped = options.value("pingPong", Json{"", ""});
  kernel.run(bindings, {grid_of(options, "over"),
                        grid_of(options, "groups"),
                        options.value("passes", 1U),
                        {swapped[0], swapped[1]},
                        options.value("checked", false),
                        {},
                        options.value("sanitize", false)});
  const Json wanted = job.value("want", Json::object());
  for (const auto& [name, want] : wanted.items()) {
    const Json& given = job["given"][name];
    EXPECT_EQ(arrays.at(given.is_string() ? given.get<std::string>() : name), want.get<Words>())
        << name;
  }
}

/// Those whose source has `needle`, on a device that `open` makes from some options.
void run_all(const std::function<Device(DeviceOptions)>& open, std::string_view needle = "") {
  Json printed;
  const Device device =
      open({.on_print = [&](const std::string& line) { printed.push_back(line); }});
  const bool has_subgroups = std::ranges::count(device.adapter().features, "subgroups") > 0;
  u32 count = 0;
  for (const Json& job : Json::parse(std::ifstream(QUIRE_TESTS_DIR "/jobs.json"))) {
    if (job["wgsl"].dump().find(needle) == std::string::npos) continue;
    SCOPED_TRACE(job["name"].get<std::string>());
    ++count;
    printed = Json::array();
    const std::string error = error_of([&] { run(device, job); });
    if (!has_subgroups && job["wgsl"][0] == "enable subgroups;") {
      EXPECT_THAT(error, HasSubstr("subgroups"));
      continue;
    }
    // Either of two invocations may be the one that sees their race.
    if (error == job.value("orError", "")) continue;
    EXPECT_EQ(error, job.value("error", "(no error)"));
    EXPECT_EQ(printed, job.value("printed", Json::array()));
  }
  EXPECT_GT(count, 0U);
}

Device whole(DeviceOptions options) { return Device(options); }

Device paged(DeviceOptions options) {
  options.page_bytes = 16;
  options.max_storage_buffers = 8;
  return Device(options);
}

/// The least that a phone or an integrated GPU offers.
Device small(DeviceOptions options) {
  const auto backend = std::make_shared<FaultyBackend>();
  backend::Description& described = backend->described;
  described.adapter.features.clear();
  described.adapter.kind = Adapter::Kind::integrated;
  described.memory_bytes = 32 * mebibyte;
  Capabilities& device = described.capabilities;
  device.floats = {};
  device.workgroup_size = {128, 128, 64};
  device.workgroup_invocations = 128;
  device.workgroup_bytes = 16 * kibibyte;
  device.uniform_bytes = 16 * kibibyte;
  device.push_bytes = std::min(device.push_bytes, 128U);
  device.spill_bytes = 0;
  device.resident_threads = Capabilities{}.resident_threads;
  if (!device.page_tables) device.storage_buffers = Capabilities{}.storage_buffers;
  return open_on(backend, options);
}

/// quire's own kernels must fit the device too.
void try_primitives(const Device& device) {
  Words words = tabulate(100'000, [](u32 i) { return i * 2654435761U; });
  const Array<u32> array = device.upload(words);
  Words sums(words.size());
  std::inclusive_scan(words.begin(), words.end(), sums.begin());
  EXPECT_EQ(sum(array), sums.back());
  EXPECT_TRUE(inclusive_scan(array).read() == sums);
  EXPECT_EQ(compact(array, array).size(), words.size() - 1);
  const Words order = argsort(array).read();
  EXPECT_TRUE(std::ranges::is_sorted(order, {}, [&](u32 at) { return words.at(at); }));
  sort(array);
  std::ranges::sort(words);
  EXPECT_TRUE(array.read() == words);
}

TEST(JobTable, HoldsWhole) { run_all(whole); }

TEST(JobTable, HoldsPaged) { run_all(paged); }

TEST(JobTable, HoldsOnASmallDevice) {
  run_all(small);
  try_primitives(small({}));
}

TEST(SmallDevice, CopiesAndPatchesArrays) {
  const Device device = small({});
  Words words = counting(2'000'000);
  const Array<u32> from = device.upload(words);
  const Array<u32> to = device.array<u32>(words.size());
  to.copy_from(from);
  const Words places = tabulate(1000, [](u32 i) { return 1999 * i; });
  to.scatter(places, Words(places.size(), 7));
  for (const u32 place : places) words[place] = 7;
  EXPECT_TRUE(to.read() == words);
}

TEST(SmallDevice, HasMetalsSlotsForBothKindsOfBuffer) {
  Capabilities device{.storage_buffers = 31, .uniform_buffers = 31};
  divide_metal_slots(device);
  EXPECT_LT(device.storage_buffers + device.uniform_buffers, 31U);
  EXPECT_GE(device.storage_buffers, 16U);
  EXPECT_GE(device.uniform_buffers, device.immediates);
}

TEST(Subgroups, ServeAtThisWidth) {
  run_all(whole, "enable subgroups");
  try_primitives(whole({}));
}

}  // namespace
}  // namespace quire::test
