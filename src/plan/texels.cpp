#include "plan/texels.hpp"

#include "plan/handles.hpp"

namespace quire::plan {

namespace {

/// With less, a transfer would be cut into very many.
constexpr u64 least_transfer_bytes = 256 * kibibyte;

}  // namespace

Texels::Texels(Plan& plan, const Capabilities& device) : job_(plan.job), scratch_(plan.textures) {
  for (u32 h = 0; h < job_.handles.size(); ++h) {
    const Job::Handle& own = job_.handles[h];
    std::vector<u32>& writers = writers_.emplace_back();
    std::string_view reason = own.on_device() && own.is_copied ? other_axes : "";
    for (u32 w = 0; w < job_.handles.size(); ++w) {
      const Job::Handle& other = job_.handles[w];
      if (own.written || !share_texels(own, other)) continue;
      if (other.changes()) {
        writers.push_back(w);
        if (own.on_device()) reason = "the kernel could tell that it is being written";
      } else if (own.on_device() && !device.takes_spirv() && (own.needs & use::storage_read) != 0 &&
                 (other.needs & use::sampled) != 0) {
        reason = "wgpu cannot bind one texture both ways";
      }
    }
    if (!own.is_copied && reason.empty()) {
      homes_.push_back(origin(h));
      continue;
    }
    homes_.push_back({Surface::In::scratch, static_cast<u32>(plan.textures.size())});
    plan.textures.push_back({h, own.shape, reason});
  }
}

u64 Texels::working_bytes() const {
  u64 bytes = 0;
  u64 transfer_bytes = 0;
  for (const TextureScratch& texture : scratch_) {
    bytes += texture.shape.bytes();
    const u64 row_bytes = round_up(texture.shape.row_bytes(), binding_alignment);
    transfer_bytes = std::max(
        {transfer_bytes, least_transfer_bytes, row_bytes * texture.shape.least_copied_rows()});
  }
  return bytes + 2 * round_up(transfer_bytes, least_transfer_bytes);
}

bool Texels::has_snapshots() const {
  return std::ranges::any_of(writers_, [](const auto& writers) { return !writers.empty(); });
}

Surface Texels::origin(u32 h) const {
  const Job::Handle& handle = job_.handles[h];
  return {handle.on_device() ? Surface::In::operand : Surface::In::host,
          static_cast<u32>(handle.given)};
}

std::vector<Surface> Texels::bound(bool is_swapped) const {
  std::vector<Surface> all = homes_;
  if (const auto pair = job_.texture_ping_pong; pair && is_swapped)
    std::swap(all[pair->first], all[pair->second]);
  return all;
}

void Texels::move(Steps& steps, u32 from, Surface source, u32 to, Surface target) const {
  const auto require = [&](u32 h, Surface surface, Uses wanted) {
    if (surface.in != Surface::In::operand) return;
    Job::Handle given = job_.handles[h];
    given.uses = given.handle->uses;
    require_use(given, wanted, "for the copy that this job makes");
  };
  require(from, source, use::copy_from);
  require(to, target, use::copy_to);
  steps.emplace_back(step::MoveTexels{source, target, job_.handles[from].shape.levels});
}

void Texels::load(Steps& steps) const {
  for (const TextureScratch& texture : scratch_) {
    const u32 h = texture.handle;
    const Job::Handle& handle = job_.handles[h];
    if (handle.kind == Binding::Kind::out) {
      steps.emplace_back(step::ZeroTexels{homes_[h]});
      continue;
    }
    if (handle.is_packed_whole) steps.emplace_back(step::Pack{static_cast<u32>(handle.given)});
    move(steps, h, origin(h), h, homes_[h]);
  }
}

void Texels::refresh(Steps& steps) const {
  for (u32 h = 0; h < homes_.size(); ++h) {
    const bool on_device = job_.handles[h].on_device();
    for (const u32 w : writers_[h]) {
      if (!on_device) move(steps, w, homes_[w], h, homes_[h]);
      if (on_device && homes_[w] != origin(w)) move(steps, w, homes_[w], w, origin(w));
    }
    if (on_device && !writers_[h].empty()) move(steps, h, origin(h), h, homes_[h]);
  }
}

void Texels::end_ping_pong(Steps& steps) const {
  if (!job_.texture_ping_pong || job_.passes % 2 == 1) return;
  const auto [from, to] = *job_.texture_ping_pong;
  move(steps, from, homes_[from], to, homes_[to]);
}

void Texels::give_back(Steps& steps, bool on_device) const {
  for (const TextureScratch& texture : scratch_) {
    const u32 h = texture.handle;
    const Job::Handle& handle = job_.handles[h];
    if (!handle.changes() || handle.on_device() != on_device) continue;
    move(steps, h, homes_[h], h, origin(h));
    if (handle.is_packed_whole) steps.emplace_back(step::Unpack{static_cast<u32>(handle.given)});
  }
}

}  // namespace quire::plan
