#include "primitives/kernels.hpp"

#include <algorithm>

#include "embedded/common.hpp"
#include "embedded/order.hpp"
#include "embedded/order_16.hpp"
#include "embedded/order_32.hpp"
#include "embedded/order_64.hpp"

namespace quire::primitives {

Code code_for(const Device& device, std::initializer_list<std::string_view> texts,
              std::string_view entry) {
  std::string key;
  for (const std::string_view text : texts) key += text;
  const std::size_t source_bytes = key.size();
  key += entry;

  detail::Engine& engine = *detail::Access::engine(device);
  Code code;
  engine.with_runtime([&](runtime::Runtime& runtime) {
    if (const auto found = runtime.library.find(key); found != runtime.library.end())
      code = found->second;
  });
  if (code) return code;
  code = std::make_shared<runtime::Pipelines>(
      compile::Program(std::string_view(key).substr(0, source_bytes),
                       {.entry = std::string(entry), .file = std::string(file_name)},
                       engine.capabilities()),
      runtime::Pipelines::Author::quire);
  // Another thread may have been first.
  engine.with_runtime([&](runtime::Runtime& runtime) {
    Code& kept = runtime.library[key];
    if (!kept) kept = code;
    code = kept;
  });
  return code;
}

std::string tile_text(u32 threads, u32 items) {
  return fmt::format("const threads = {}u; const items = {}u;{}", threads, items, embedded::common);
}

std::string order_text(Scalar scalar, bool descending) {
  const u32 bytes = bytes_of(scalar);
  return fmt::format("{}const is_float = {}; const is_signed = {}; const is_descending = {};{}{}",
                     bytes == 2 ? "enable f16;" : "", scalar >= Scalar::f16,
                     scalar != Scalar::u32 && scalar != Scalar::u64, descending,
                     bytes == 2   ? embedded::order_16
                     : bytes == 4 ? embedded::order_32
                                  : embedded::order_64,
                     embedded::order);
}

runtime::Call job_of(const Code& code, u64 groups, std::initializer_list<u64> words,
                     std::span<const Data> arrays) {
  using enum Binding::Kind;
  runtime::Call call{.kernel = code};
  call.request.groups.size = {static_cast<i64>(groups), 1, 1};
  auto next = arrays.begin();
  for (const Resource& resource : code->program().resources()) {
    if (code->program().are_notes(call.arguments.size())) break;
    runtime::Argument& argument = call.arguments.emplace_back();
    Binding::Kind& kind = call.request.operands.emplace_back().kind;
    if (resource.kind == Resource::Kind::uniform) {
      std::array<u32, 8> values{};
      std::ranges::transform(words, values.begin(), narrow<u32, u64>);
      kind = uniform;
      argument.host = HostArray::copy_of(values);
      argument.host.bytes = resource.type->bytes;
      argument.host.element = {};
    } else {
      kind = next->is_on_device() ? array : resource.kind == Resource::Kind::read ? in : out;
      argument = *next++;
    }
  }
  return call;
}

runtime::Call job_of(const Code& code, u64 groups, std::initializer_list<u64> words,
                     std::initializer_list<Data> arrays) {
  return job_of(code, groups, words, std::span(arrays));
}

u32 most_threads(const Capabilities& device) {
  const u32 useful = device.takes_spirv() && device.workgroup_bytes >= 32 * kibibyte ? 512 : 256;
  return std::bit_floor(std::min({useful, device.workgroup_invocations, device.workgroup_size[0]}));
}

}  // namespace quire::primitives
