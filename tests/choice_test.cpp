#include "backend/native/choice.hpp"

#include "support.hpp"

namespace quire::test {
namespace {

using backend::native::Candidates;
using Names = std::vector<std::string>;

struct Installed {
  std::string name;
  Adapter::Kind kind;
  Names backends{"vulkan", "webgpu"};
  std::string driver = name;
};

const Installed own_lavapipe{"llvmpipe", Adapter::Kind::cpu};
const Installed old_card{"Old Card", Adapter::Kind::discrete, {"webgpu"}};
const Installed new_card{"RTX 4090", Adapter::Kind::discrete};
const Installed on_board{"On Board", Adapter::Kind::integrated};

/// A machine that notes each thing that it is asked to load.
struct PretendMachine : backend::native::Machine {
  explicit PretendMachine(std::vector<Installed> adapters) : installed(std::move(adapters)) {
    for (const char* backend : {"vulkan", "webgpu"})
      finders.push_back({backend, [this, backend] { return find(backend); }});
    add_cpu_driver = [this] {
      if (!std::exchange(has_own_driver, false)) return false;
      loaded.emplace_back("own driver");
      installed.insert(installed.begin(), own_lavapipe);
      return true;
    };
  }

  Candidates find(const std::string& backend) {
    loaded.push_back(backend);
    Candidates found{.reason = "no driver", .complete = true};
    for (const Installed& each : installed) {
      if (std::ranges::count(each.backends, backend) == 0) {
        found.complete = false;
      } else {
        found.all.push_back({{each.name, each.driver, each.kind, {}, backend}, nullptr});
      }
    }
    return found;
  }

  std::string chosen(const std::string& adapter = "", const std::string& backend = "") {
    const Adapter found = choose(*this, {.adapter = adapter, .backend = backend}).adapter;
    return found.driver + " by " + found.backend;
  }

  Names listed() {
    Names names;
    for (const auto& each : list(*this))
      names.push_back(each.adapter.driver + " by " + each.adapter.backend);
    return names;
  }

  std::vector<Installed> installed;
  bool has_own_driver = true;
  Names loaded;
};

TEST(Choice, AGpuThatVulkanDrivesLoadsNothingElse) {
  PretendMachine machine({on_board, old_card, new_card});
  EXPECT_EQ(machine.chosen(), "RTX 4090 by vulkan");
  EXPECT_EQ(machine.chosen("board"), "On Board by vulkan");
  EXPECT_EQ(machine.chosen("4090"), "RTX 4090 by vulkan");
  EXPECT_EQ(machine.loaded, Names(3, "vulkan"));
}

TEST(Choice, WithoutAGpuOurOwnDriverServes) {
  PretendMachine machine({});
  EXPECT_EQ(machine.chosen(), "llvmpipe by vulkan");
  EXPECT_EQ(machine.loaded, (Names{"vulkan", "own driver", "vulkan"}));
}

TEST(Choice, WebGpuServesAGpuThatVulkanCannot) {
  EXPECT_EQ(PretendMachine({old_card}).chosen(), "Old Card by webgpu");
  EXPECT_EQ(PretendMachine({old_card, new_card}).chosen("old"), "Old Card by webgpu");
  EXPECT_EQ(PretendMachine({old_card}).chosen("", "vulkan"), "llvmpipe by vulkan");
}

TEST(Choice, TheDefaultIsTheFirstThatIsListed) {
  PretendMachine machine({old_card, on_board});
  EXPECT_EQ(machine.chosen(), "Old Card by webgpu");
  EXPECT_EQ(machine.listed().at(0), "Old Card by webgpu");
}

TEST(Choice, OptionsComeBeforeVariables) {
  PretendMachine machine({on_board, new_card});
  machine.default_adapter = "board";
  machine.default_backend = "webgpu";
  EXPECT_EQ(machine.chosen(), "On Board by webgpu");
  EXPECT_EQ(machine.loaded, Names{"webgpu"});
  EXPECT_EQ(machine.chosen("rtx", "vulkan"), "RTX 4090 by vulkan");
}

TEST(Choice, EachAdapterIsListedOnce) {
  PretendMachine machine({own_lavapipe, on_board, old_card, new_card, new_card});
  EXPECT_EQ(machine.listed(),
            (Names{"RTX 4090 by vulkan", "RTX 4090 by vulkan", "Old Card by webgpu",
                   "On Board by vulkan", "llvmpipe by vulkan"}));
  machine.default_backend = "webgpu";
  EXPECT_EQ(machine.listed(),
            (Names{"Old Card by webgpu", "RTX 4090 by webgpu", "RTX 4090 by webgpu",
                   "On Board by webgpu", "llvmpipe by webgpu"}));
}

TEST(Choice, AnIndexMeansOneAdapterUnderEitherBackend) {
  Installed twin = new_card;
  twin.driver = "twin";
  PretendMachine machine({old_card, new_card, twin});
  EXPECT_EQ(machine.chosen("1"), "twin by vulkan");
  EXPECT_EQ(machine.chosen("1", "webgpu"), "twin by webgpu");
  EXPECT_EQ(machine.chosen("2"), "Old Card by webgpu");
  EXPECT_REFUSED(machine.chosen("2", "vulkan"),
                 "the backend 'vulkan' cannot drive 'Old Card'; use 'webgpu'");
}

TEST(Choice, ARefusalSaysWhatThereIs) {
  PretendMachine machine({new_card});
  EXPECT_REFUSED(machine.chosen("", "cuda"), "no backend 'cuda'; there is 'vulkan' and 'webgpu'");
  EXPECT_REFUSED(machine.chosen("2"), "no adapter matches '2'; there is '0: RTX 4090' and '1: ll");
  EXPECT_REFUSED(machine.chosen("radeon"), "no adapter matches 'radeon'");

  PretendMachine bare({});
  bare.has_own_driver = false;
  EXPECT_REFUSED(bare.chosen(), "no adapter was found. Install your GPU's Vulkan driver");
  EXPECT_REFUSED(bare.chosen(), ".\n  vulkan: no driver\n  webgpu: no driver");
  EXPECT_EQ(bare.listed(), Names{});
  bare.default_backend = "webgpu";
  EXPECT_REFUSED(bare.listed(), ".\n  webgpu: no driver");
}

}  // namespace
}  // namespace quire::test
