#include "plan/handles.hpp"

#include <bit>

#include "plan/aliases.hpp"
#include "plan/records.hpp"

namespace quire::plan {

namespace {

using Kind = Binding::Kind;

std::string sort_of(const Operand& operand) {
  if (!operand.handle) return operand.on_device() ? "an array" : "host memory without a size";
  if (const std::optional<Sampling>& sampling = operand.handle->sampling)
    return sampling->compare != 0 ? "a sampler with 'compare'" : "a sampler without 'compare'";
  return operand.on_device() ? "a texture" : "an image";
}

[[noreturn]] void refuse_texture(const Resource& resource, std::string_view given,
                                 std::string_view advice = "") {
  fail("'{}' is {}, but was given {}{}{}", resource.name, resource.type->name, given,
       advice.empty() ? "" : "; ", advice);
}

/// The plain format that has such numbers, and that the kernel can read.
const Format* format_of_numbers(Channel channel, Scalar scalar, u64 texel_bytes) {
  // Raw bytes are those of an ordinary picture.
  if (scalar == Scalar::none) scalar = channel == Channel::i32 ? Scalar::i8 : Scalar::u8;
  const Element texel{static_cast<u32>(texel_bytes), scalar};
  const std::span all = formats();
  const auto found = std::ranges::find_if(all, [&](const Format& format) {
    return format.channel == channel && format.block == texel && !format.has("rgb1") &&
           !format.has("ufloat");
  });
  return found == all.end() ? nullptr : &*found;
}

TextureShape shape_of_image(const Resource& resource, const Operand& image) {
  const HandleType& type = *resource.handle;
  TextureShape shape = image.handle->shape;
  const Scalar scalar = scalar_throughout(image.element);
  const u64 texels = checked_product(u64{shape.size[0]} * shape.size[1], shape.size[2]);
  if (shape.format == nullptr) shape.format = type.format;
  if (shape.format == nullptr && image.bytes % texels == 0)
    shape.format = format_of_numbers(type.channel, scalar, image.bytes / texels);
  if (shape.format == nullptr || !fits_level(shape, image.bytes, image.element)) {
    refuse_texture(
        resource,
        fmt::format("{} bytes{} for {} texels", image.bytes,
                    scalar == Scalar::none ? "" : fmt::format(" of {}", name_of(scalar)), texels),
        shape.format != nullptr
            ? fmt::format("{} has {}", shape.format->name, describe(shape.format->block))
            : "no format that it can read has such texels");
  }
  return shape;
}

bool can_read(const HandleType& type, const Format& format) {
  if (type.format != nullptr) return type.format == &format;
  return type.channel == format.channel ||
         (type.channel == Channel::f32 && format.channel == Channel::depth) ||
         (type.channel == Channel::u32 && format.has_stencil);
}

/// A third axis and layers may stand for each other, in a copy.
void reshape(const HandleType& type, bool on_device, TextureShape& shape) {
  if (shape.levels > 1 || shape.samples > 1) return;
  if (type.has_layers() && shape.axes == 3) {
    shape.axes = 2;
    shape.layers = std::exchange(shape.size[2], 1);
  } else if (type.axes() == 3 && shape.axes == 2 && (shape.layers > 1 || !on_device)) {
    shape.axes = 3;
    shape.size[2] = std::exchange(shape.layers, 1);
  }
}

void check_dimension(const Resource& resource, const TextureShape& shape, std::string_view given) {
  const HandleType& type = *resource.handle;
  if (shape.axes != type.axes() || (shape.samples > 1) != type.multisampled)
    refuse_texture(resource, given);
  if (!type.has_layers() && shape.layers > 1) refuse_texture(resource, given, "bind one layer");
  const bool is_square = shape.size[0] == shape.size[1];
  if (type.dimension == Dimension::cube && (!is_square || shape.layers != 6))
    refuse_texture(resource, given, "a cube is 6 square layers");
  if (type.dimension == Dimension::cube_array && (!is_square || shape.layers % 6 != 0))
    refuse_texture(resource, given, "each cube is 6 square layers");
}

void check_texture_ping_pong(const Program& program, const PingPong& names, Job& job) {
  const std::vector<Resource>& used = program.handles();
  const auto place = [&](const std::string& name, bool is_written, const char* rule) {
    const auto found = std::ranges::find(used, resource_named(program, name).name, &Resource::name);
    if (found == used.end() || !found->handle->is_texture() ||
        found->handle->is_written() != is_written) {
      fail("ping-pong of textures {} one that the entry point uses, which '{}' is not", rule, name);
    }
    return static_cast<u32>(found - used.begin());
  };
  const u32 from = place(names.from, false, "starts from a read-only");
  const u32 to = place(names.to, true, "goes to a writable");
  Job::Handle& first = job.handles[from];
  Job::Handle& second = job.handles[to];
  if (first.shape != second.shape) {
    fail("ping-pong needs one size and format, but '{}' is {} and '{}' is {}", names.from,
         describe(first.shape), names.to, describe(second.shape));
  }
  if (job.passes > 1) {
    require_use(first, second.needs, "for ping-pong");
    require_use(second, first.needs, "for ping-pong");
  }
  first.written = true;
  job.texture_ping_pong = {from, to};
}

void check_aliases(const Job& job) {
  for (u32 h = 0; h < job.handles.size(); ++h) {
    const Job::Handle& texture = job.handles[h];
    const auto check = [&](const Job::Bound& other, bool swaps, bool can_follow) {
      if (!texture.changes() && !other.changes()) return;
      if (swaps || (texture.changes() && job.swaps_texture(h))) {
        fail("'{}' and '{}' cannot share memory, since one takes part in ping-pong", texture.name,
             other.name);
      }
      if (texture.changes() && other.changes())
        fail("'{}' and '{}' are both writable, and share memory", texture.name, other.name);
      if (job.passes > 1 && !can_follow) {
        fail("'{}' and '{}' overlap, so for several passes they must be the same image",
             texture.name, other.name);
      }
    };
    for (u32 r = 0; r < job.bound.size() && !texture.on_device(); ++r) {
      const Job::Bound& array = job.bound[r];
      if (share_memory(texture, array)) check(array, array.changes() && job.swaps(r), false);
    }
    for (u32 other = 0; other < h; ++other) {
      const Job::Handle& twin = job.handles[other];
      if (!share_texels(texture, twin)) continue;
      const bool is_same = texture.original != nullptr && twin.original != nullptr
                               ? *texture.original == *twin.original
                               : texture.same_bytes(twin);
      check(twin, twin.changes() && job.swaps_texture(other),
            texture.on_device() || (is_same && texture.shape == twin.shape));
    }
  }
}

}  // namespace

bool fits_level(const TextureShape& shape, u64 bytes, Element element) {
  const Scalar given = scalar_throughout(element);
  const Format& format = *shape.format;
  return bytes == shape.level_bytes() &&
         (given == Scalar::none || given == format.block.scalar || format.is_compressed());
}

void check_sort(const Resource& resource, const Operand& operand) {
  const HandleType* const type = resource.handle.get();
  if (type == nullptr && !operand.handle) return;
  const bool compares = type != nullptr && type->kind == HandleType::Kind::comparison_sampler;
  if (type != nullptr && operand.handle) {
    const std::optional<Sampling>& sampling = operand.handle->sampling;
    if (type->is_texture() ? !sampling : sampling && (sampling->compare != 0) == compares) return;
  }
  fail("'{}' is {}, which takes {}, not {}", resource.name, resource.type->name,
       type == nullptr      ? "an array or host memory"
       : type->is_texture() ? "a texture or an image"
       : compares           ? "a sampler with 'compare'"
                            : "a sampler without 'compare'",
       sort_of(operand));
}

void check_shape(const TextureShape& shape, const Capabilities& device) {
  const Capabilities::Textures& limits = device.textures;
  const Format& format = *shape.format;
  const auto refuse = [&](std::string_view why) {
    fail("a texture cannot be {}: {}", describe(shape), why);
  };
  const Uses uses = limits.uses[index_of(format)];
  if (uses == 0) refuse("the device lacks that format");
  if ((uses & use::copy_to) == 0)
    refuse("the device fills that format only by drawing, so wrap the application's own");
  if (shape.layers == 0 || shape.levels == 0) refuse("it needs at least one layer and one level");
  const u32 longest = std::ranges::max(shape.size);
  if (longest > limits.size[shape.axes - 1])
    refuse(fmt::format("the device's limit is {} a side", limits.size[shape.axes - 1]));
  if (shape.layers > limits.layers)
    refuse(fmt::format("the device's limit is {} layers", limits.layers));
  if (shape.axes != 2 && shape.layers > 1) refuse("only one with two axes has layers");
  if (shape.axes != 2 && (format.is_compressed() || !format.is_colour()))
    refuse("that format has two axes");
  const auto most_levels = shape.axes == 1 ? 1 : static_cast<u32>(std::bit_width(longest));
  if (shape.levels > most_levels) refuse(fmt::format("its limit of levels is {}", most_levels));
  if (shape.size[0] % format.block_width != 0 || shape.size[1] % format.block_height != 0)
    refuse(fmt::format("its blocks are {} x {}", format.block_width, format.block_height));
}

void require_use(const Job::Handle& texture, Uses wanted, std::string_view purpose) {
  const auto missing = static_cast<Uses>(wanted & ~texture.uses);
  if (missing == 0) return;
  fail("'{}' was given a texture of {} that is not for {}, which it must be {}", texture.name,
       texture.shape.format->name, describe_use(missing), purpose);
}

Job::Handle bind_handle(const Resource& resource, const Operand& operand,
                        const Capabilities& device) {
  check_sort(resource, operand);
  Job::Handle bound{{operand}};
  bound.name = resource.name;
  const HandleType& type = *resource.handle;
  if (!type.is_texture()) return bound;

  bound.written = type.is_written();
  bound.is_packed_whole = operand.original != nullptr;
  bound.part = operand.handle->part;
  bound.shape = operand.on_device() ? operand.handle->shape : shape_of_image(resource, operand);
  const std::string given =
      (operand.on_device() ? "a texture of " : "an image of ") + describe(bound.shape);
  if (!can_read(type, *bound.shape.format)) refuse_texture(resource, given);
  if (type.kind == HandleType::Kind::storage) bound.part.levels = bound.shape.levels = 1;
  const u32 axes = bound.shape.axes;
  reshape(type, operand.on_device(), bound.shape);
  check_dimension(resource, bound.shape, given);

  bound.is_copied = !operand.on_device() || bound.shape.axes != axes;
  bound.uses =
      bound.is_copied ? device.textures.uses[index_of(*bound.shape.format)] : operand.handle->uses;
  try {
    if (bound.is_copied) check_shape(bound.shape, device);
  } catch (const Error& error) {
    fail("'{}': {}", resource.name, error.what());
  }
  const bool is_cube = type.dimension == Dimension::cube || type.dimension == Dimension::cube_array;
  bound.needs = type.use | (is_cube ? use::cube : 0);
  require_use(bound, bound.needs, "as a " + resource.type->name);
  return bound;
}

bool share_texels(const Job::Handle& a, const Job::Handle& b) {
  if (a.is_sampler() || b.is_sampler() || a.on_device() != b.on_device()) return false;
  return a.on_device() ? a.memory == b.memory && a.part.meets(b.part) : share_memory(a, b);
}

void check_handles(const Program& program, const PingPong& names, Job& job) {
  for (const auto& [texture, sampler] : program.facts().samplings) {
    const Sampling& sampling = job.handles[sampler].handle->sampling.value();
    if (!sampling.is_filtering()) continue;
    job.handles[texture].needs |= use::filtered;
    require_use(job.handles[texture], use::filtered,
                fmt::format("for the linear sampler '{}'", job.handles[sampler].name));
  }
  if (swaps_textures(program, names)) check_texture_ping_pong(program, names, job);
  check_aliases(job);
}

bool swaps_textures(const Program& program, const PingPong& names) {
  return std::ranges::any_of(program.handles(), [&](const Resource& handle) {
    return handle.name == names.from || handle.name == names.to;
  });
}

}  // namespace quire::plan
