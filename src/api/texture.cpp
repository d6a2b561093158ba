#include "api/access.hpp"
#include "plan/handles.hpp"

namespace quire {

using detail::Access;
using detail::Handle;
using runtime::Runtime;
using runtime::Task;

namespace {

template <std::size_t count>
std::uint8_t choice_of(std::string_view option, std::string_view given,
                       const std::array<const char*, count>& names) {
  const auto found = std::ranges::find(names, given);
  if (found != names.end()) return static_cast<std::uint8_t>(found - names.begin());
  std::vector<std::string> all(names.begin(), names.end());
  std::erase(all, "");
  fail("a sampler has no {} '{:.60}', only {}", option, given, quoted_list(all));
}

void require(const Handle& texture, Uses wanted) {
  if ((texture.uses & wanted) == 0)
    fail("this texture of {} is not for {}", texture.shape.format->name, describe_use(wanted));
}

void check_texels(const TextureShape& shape, const HostArray& host) {
  if (plan::fits_level(shape, host.bytes, host.element)) return;
  const Element block = shape.format->block;
  fail("a texture of {} takes {} bytes of {}, but was given {} of {}", describe(shape),
       shape.level_bytes(), plan::describe(block), host.bytes, plan::describe(host.element));
}

void check_part(std::string_view what, u32 first, u32 count, u32 all) {
  if (count == 0 || first >= all || count > all - first)
    fail("{} {} from number {} are out of range for a texture with {}", count, what, first, all);
}

}  // namespace

Extent::Extent(std::span<const std::int64_t> lengths) : axes_(static_cast<u32>(lengths.size())) {
  if (lengths.empty() || lengths.size() > 3)
    fail("a texture has one to three axes, not {}", lengths.size());
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    if (lengths[axis] < 1 || std::cmp_greater(lengths[axis], u32_max))
      fail("a texture cannot have {} texels on {}", lengths[axis], "xyz"[axis]);
    size_[axis] = static_cast<u32>(lengths[axis]);
  }
}

Sampler::Sampler(const SamplerOptions& options) {
  const auto either = [](const std::string& own, const std::string& common) -> std::string_view {
    return own.empty() ? common : own;
  };
  const auto is_linear = [&](const std::string& own) {
    return choice_of("filter", either(own, options.filter), Sampling::filters) == 1;
  };
  const auto address = [&](const std::string& own) {
    return choice_of("address", either(own, options.address), Sampling::addresses);
  };
  handle_ = std::make_shared<Handle>(Handle{
      Sampling{is_linear(options.filter),
               is_linear(options.mip_filter),
               {address(options.address), address(options.address_v), address(options.address_w)},
               choice_of("compare", options.compare, Sampling::comparisons)}});
}

Binding::Binding(const Texture& texture)
    : handle_(Access::view(texture)), texture_(Access::shared_state(texture)) {}

Binding::Binding(Kind kind, HostArray host, const Extent& size, std::string_view format)
    : Binding(kind, std::move(host)) {
  handle_ = std::make_shared<Handle>(
      Handle{.shape = Access::shape(size, format.empty() ? nullptr : &format_named(format))});
}

Texture detail::texture_of(const std::shared_ptr<Engine>& engine,
                           std::shared_ptr<backend::Texture> texture) {
  const auto whole = std::make_shared<Handle>(
      Handle{.shape = texture->shape, .part = texture->shape.whole(), .uses = texture->uses});
  return Access::texture(std::make_shared<TextureState>(engine, std::move(texture)), whole);
}

Future<Texture> Device::texture_async(const Extent& size, std::string_view format,
                                      TextureOptions options) const {
  TextureShape shape = Access::shape(size, &format_named(format));
  shape.layers = options.layers;
  shape.levels = options.levels;
  plan::check_shape(shape, engine_->capabilities());
  // The result holds it from the start, so that it is released in the runtime if it is never taken.
  using Slot = std::shared_ptr<backend::Texture>;
  const auto made = std::make_shared<detail::Held<Slot>>(engine_, std::make_shared<Slot>());
  return Access::start(
             engine_,
             [shape, slot = made->object](Runtime& runtime) -> Task<> {
               const Slot texture = co_await runtime.pool.acquire(shape);
               const bool is_zero = runtime.context.capabilities.textures.start_as_zeros;
               for (u32 level = 0; level < shape.levels && !is_zero; ++level)
                 co_await runtime.texels.clear({texture.get(), {level, 1, 0, shape.layers}});
               *slot = texture;
             })
      .transform([made] { return detail::texture_of(made->engine, *made->object); });
}

Device Texture::device() const { return Access::device(state_->engine); }

std::vector<std::uint32_t> Texture::size() const {
  return {view_->shape.size.begin(), view_->shape.size.begin() + view_->shape.axes};
}

std::uint32_t Texture::layers() const { return view_->shape.layers; }

std::uint32_t Texture::levels() const { return view_->shape.levels; }

std::string_view Texture::format() const { return view_->shape.format->name; }

std::uint64_t Texture::bytes() const { return view_->shape.level_bytes(); }

Texture Texture::level(std::uint32_t first, std::uint32_t count) const {
  check_part("levels", first, count, levels());
  const TexturePart& own = view_->part;
  const TexturePart part{own.first_level + first, count, own.first_layer, own.layers};
  return {state_,
          std::make_shared<Handle>(Handle{{}, state_->object->shape.of(part), part, view_->uses})};
}

Texture Texture::layer(std::uint32_t first, std::uint32_t count) const {
  check_part("layers", first, count, layers());
  const auto view = std::make_shared<Handle>(*view_);
  view->part.first_layer += first;
  view->part.layers = view->shape.layers = count;
  return {state_, view};
}

Future<> Texture::write_async(HostArray texels) const {
  require(*view_, use::copy_to);
  check_texels(view_->shape, texels);
  return Access::stoppable(Access::start(
      state_->engine,
      [texture = state_->object, part = view_->part, texels = std::move(texels)](Runtime& runtime) {
        return runtime.texels.upload({texture.get(), part}, texels);
      }));
}

Future<> Texture::read_async(HostArray into) const {
  require(*view_, use::copy_from);
  check_texels(view_->shape, into);
  return Access::stoppable(Access::start(
      state_->engine,
      [texture = state_->object, part = view_->part, into = std::move(into)](Runtime& runtime) {
        return runtime.texels.download({texture.get(), part}, into);
      }));
}

Future<> Texture::copy_from_async(const Texture& source) const {
  if (source.state_->engine != state_->engine) fail("the two textures are on different devices");
  require(*source.view_, use::copy_from);
  require(*view_, use::copy_to);
  const auto from = runtime::level_of({source.state_->object.get(), source.view_->part}, 0);
  const auto to = runtime::level_of({state_->object.get(), view_->part}, 0);
  if (from.shape() != to.shape())
    fail("a texture of {} cannot be copied to one of {}", describe(from.shape()),
         describe(to.shape()));
  if (from.texture == to.texture && from.part != to.part && from.part.meets(to.part))
    fail("the layers of a copy overlap");
  return Access::start(state_->engine,
                       [from, to, held = std::pair(source.state_->object, state_->object)](
                           Runtime& runtime) { return runtime.texels.copy(from, to); });
}

}  // namespace quire
