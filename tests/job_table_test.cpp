// Runs jobs.json, which the browser's tests run too. Arrays are u32. A binding given as a name is
// the same memory as that one, and one listed in `raw` is passed as bytes. So are the
// texels of one that `images` gives a size.

#include <fstream>

#include <nlohmann/json.hpp>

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

TEST(JobTable, HoldsWholeAndPaged) {
  const Json jobs = Json::parse(std::ifstream(QUIRE_TESTS_DIR "/jobs.json"));
  Json printed;
  const auto keep = [&](const std::string& line) { printed.push_back(line); };
  for (const Device& device :
       {Device({.on_print = keep}),
        Device({.page_bytes = 16, .max_storage_buffers = 8, .on_print = keep})}) {
    for (const Json& job : jobs) {
      SCOPED_TRACE(job["name"].get<std::string>());
      printed = Json::array();
      const std::string error = error_of([&] { run(device, job); });
      // Either of two invocations may be the one that sees their race.
      if (job.contains("orError") && error == job["orError"]) continue;
      EXPECT_EQ(error, job.value("error", "(no error)"));
      EXPECT_EQ(printed, job.value("printed", Json::array()));
    }
  }
}

}  // namespace
}  // namespace quire::test
