#include "handles.hpp"

#include "convert/images.hpp"
#include "support/textures.hpp"

namespace quire::cli {

namespace {

std::string_view size_form(const Resource& texture) {
  constexpr std::array forms{"W", "W,H", "W,H,D"};
  return texture.handle->has_layers() ? "W,H,LAYERS" : forms[length_count(texture) - 1];
}

bool is_texture(const Resource& resource) {
  return resource.handle && resource.handle->is_texture();
}

}  // namespace

Handles::Handles(const Arguments& arguments, const Kernel& kernel,
                 std::vector<std::string>& rounded)
    : kernel_(kernel), twins_(for_textures("--alias", arguments.alias)) {
  const Assignments aliases = twins_;
  if (const PingPong pair = run_options(arguments).ping_pong; !pair.from.empty())
    twins_.emplace_back(pair.from, pair.to);

  for (const auto& [name, file] : for_textures("--in", arguments.in)) {
    bool is_rounded = false;
    define(name, load_texture(request_for(name), file, is_rounded));
    inputs_.push_back(name);
    if (is_rounded) rounded.push_back(name);
  }
  for (const auto& [name, text] : for_textures("--len", arguments.len)) {
    const Resource& resource = kernel_.resource(name);
    const std::vector<i64> size = parse_size(text, "--len " + name);
    if (size.size() != length_count(resource))
      fail("--len {}: {} takes {}, not '{}'", name, resource.type->name, size_form(resource), text);
    define(name, zero_texture(request_for(name), size));
  }
  for (const auto& [name, file] : for_textures("--out", arguments.out)) {
    if (!textures_.contains(name) && std::ranges::count(aliases, name, &Assignment::first) == 0)
      define(name, zero_texture(request_for(name), default_size(name)));
  }
  for (const auto& [name, other] : aliases) {
    if (!is_texture(kernel_.resource(other)))
      fail("--alias {0}={1}: only '{0}' is a texture", name, other);
    if (!textures_.contains(other)) fail_for_alias(name, other);
    define(name, textures_.at(other));
  }
  define_samplers(arguments);
}

Assignments Handles::for_textures(std::string_view flag,
                                  const std::vector<std::string>& words) const {
  Assignments taken;
  for (const auto& [name, value] : assignments(flag, words)) {
    const Resource& resource = kernel_.resource(name);
    if (is_texture(resource)) {
      taken.emplace_back(name, value);
    } else if (resource.handle) {
      fail("{} {}: it is a sampler, which is given by --sampler", flag, name);
    }
  }
  return taken;
}

/// A sampled texture has no format of its own, so it takes that of a twin, however distant.
TextureRequest Handles::request_for(const std::string& name) const {
  TextureRequest request{kernel_.device(), kernel_.resource(name)};
  std::vector<std::string> names{name};
  for (std::size_t i = 0; i < names.size() && request.format == nullptr; ++i) {
    const Resource& twin = kernel_.resource(names[i]);
    if (twin.handle) request.format = twin.handle->format;
    for (const auto& [a, b] : twins_) {
      if (a == twin.name && std::ranges::count(names, b) == 0) names.push_back(b);
      if (b == twin.name && std::ranges::count(names, a) == 0) names.push_back(a);
    }
  }
  return request;
}

std::vector<i64> Handles::default_size(const std::string& name) const {
  const Resource& resource = kernel_.resource(name);
  for (const std::string& input : inputs_) {
    if (length_count(kernel_.resource(input)) != length_count(resource)) continue;
    const TextureShape& shape = detail::Handle::of(textures_.at(input)).shape;
    std::vector<i64> size{shape.size[0], shape.size[1], shape.slices()};
    size.resize(length_count(resource));
    return size;
  }
  fail("the size of '{0}' is not known; give --len {0}={1}", name, size_form(resource));
}

void Handles::define(const std::string& name, const Texture& texture) {
  if (!textures_.emplace(name, texture).second) fail_for_second_source(name);
}

void Handles::define_samplers(const Arguments& arguments) {
  for (const auto& [name, text] : assignments("--sampler", arguments.sampler)) {
    const Resource& resource = kernel_.resource(name);
    if (!resource.handle || is_texture(resource))
      fail("--sampler {}: it is {}, not a sampler", name, resource.type->name);
    samplers_.emplace(name, Sampler(parse_sampler(text, "--sampler " + name)));
  }
  // Either filter would give a likely picture, so neither is taken for granted.
  for (const std::string& name : kernel_.entry_point().resources) {
    const Resource& resource = kernel_.resource(name);
    if (!resource.handle || is_texture(resource) || samplers_.contains(name)) continue;
    fail("'{0}' is a sampler; give one, such as --sampler {0}={1}", name,
         resource.handle->kind == HandleType::Kind::sampler ? "linear,repeat" : "linear,less");
  }
}

std::vector<Binding> Handles::bindings() const {
  std::vector<Binding> all;
  all.reserve(textures_.size() + samplers_.size());
  for (const auto& [name, texture] : textures_) all.emplace_back(name, texture);
  for (const auto& [name, sampler] : samplers_) all.emplace_back(name, sampler);
  return all;
}

void Handles::add_output(const std::string& name, const std::string& file, bool saving) {
  check_can_save(kernel_.resource(name), textures_.at(name), file);
  if (saving) outputs_.emplace_back(kernel_.resource(name), textures_.at(name), file);
}

void Handles::write() {
  for (ImageOutput& output : outputs_) output.write();
}

void Handles::commit() const {
  for (const ImageOutput& output : outputs_) output.commit();
}

}  // namespace quire::cli
