// Sends kernels that pass the front end through naga and the driver. A CPU driver makes its machine
// code at the first dispatch, so there some are also run.

#include <algorithm>

#include <quire/quire.hpp>

#include "target.hpp"

namespace quire::fuzz {

namespace {

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

void run(const Device& device, const Kernel& kernel, bool checked) {
  std::vector<Binding> bindings;
  for (const std::string& name : kernel.entry_point().resources) {
    const Resource& resource = kernel.resource(name);
    const std::uint64_t bytes = resource.array
                                    ? resource.header_bytes + 300 * resource.array->stride
                                    : resource.type->bytes;
    const Array<std::byte> array = device.array<std::byte>(bytes);
    array.fill(checked ? std::byte{0} : std::byte{0xff});
    bindings.emplace_back(name, array);
  }
  kernel.run(bindings, {.groups = 2, .checked = checked});
  device.wait();
}

void build(const Device& device, std::string_view input) {
  const Kernel kernel = device.compile(input, {.entry = "main"});
  kernel.check(1 + input.size() % 2);
  const bool ends = !mentions(input, {"loop", "for", "while"});
  if (device.adapter().kind == Adapter::Kind::cpu && ends && input.size() % 7 == 0) {
    run(device, kernel, input.size() % 5 == 0);
  }
}

}  // namespace

void try_input(std::string_view input) {
  static const Device device({.memory_limit = 64 << 20, .on_warning = [](const std::string&) {}});
  try {
    build(device, input);
  } catch (const Error& error) {
    // wgpu gives a device up if its driver refuses a shader.
    if (error.kind() == Error::Kind::lost) found("a kernel loses the device", input);
    throw;
  }
}

}  // namespace quire::fuzz
