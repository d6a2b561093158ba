// What a kernel calls in order to print, to assert and to be sanitized. passes/notes.hpp has the
// same layout and limits.

const lines_a_bucket = 1024u;
const nowhere = 0xffffffffu;

struct Notes {
  is_reported: atomic<u32>,
  was_blind: atomic<u32>,
  site: u32,
  invocation: array<u32, 3>,
  index: array<u32, 2>,
  other_site: u32,
  other: array<u32, 3>,
  lines: array<atomic<u32>, 33>,
  // The sanitizer's records from the start, and lines from the end.
  words: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read_write> notes: Notes;

struct Invocation {
  id: vec3u,
  grid: vec3u,
  size: vec3u,
  // These two count along x first.
  group: u32,
  thread: u32,
  // How many barriers have ordered storage, and workgroup memory.
  epochs: vec2u,
}

var<private> me: Invocation;

fn volume(box: vec3u) -> u32 {
  let fits = f32(box.x) * f32(box.y) * f32(box.z) < 4e9;
  return select(nowhere, box.x * box.y * box.z, fits);
}

fn flattened(at: vec3u, box: vec3u) -> u32 {
  return at.x + box.x * (at.y + box.y * at.z);
}

fn unflattened(at: u32, box: vec3u) -> vec3u {
  return vec3(at % box.x, at / box.x % box.y, at / box.x / box.y);
}

fn begin(group: vec3u, thread: u32, grid: vec3u, size: vec3u) -> u32 {
  let id = group * size + unflattened(thread, size);
  me = Invocation(id, grid, size, flattened(group, grid), thread, vec2(0));
  return me.group;
}

// The first report is kept.
fn report(site: u32, index: vec2u, other_site: u32, other: vec3u) {
  if atomicExchange(&notes.is_reported, 1) != 0 { return; }
  notes.site = site;
  notes.invocation = array(me.id.x, me.id.y, me.id.z);
  notes.index = array(index.x, index.y);
  notes.other_site = other_site;
  notes.other = array(other.x, other.y, other.z);
}

fn check(holds: bool, site: u32, index: vec2u) {
  if !holds { report(site, index, 0, vec3(0)); }
}

fn put(line: u32, place: u32, word: u32) {
  if line != nowhere { atomicStore(&notes.words[line + place], word); }
}

// Invocations have a bucket for each power of two, so that late ones cannot crowd out early ones,
// whichever the device runs first.
fn start_line(site: u32, line_words: u32) -> u32 {
  let bucket = 32 - countLeadingZeros(flattened(me.id, me.grid * me.size));
  let earlier = atomicAdd(&notes.lines[bucket], 1);
  if earlier >= lines_a_bucket { return nowhere; }
  let line = arrayLength(&notes.words) - (bucket * lines_a_bucket + earlier + 1) * line_words;
  put(line, 0, site);
  put(line, 1, me.id.x);
  put(line, 2, me.id.y);
  put(line, 3, me.id.z);
  return line;
}

// The epochs between two barriers of the workgroup are `steps` apart. Those of a subgroup use the
// ones between, and stop at the last.
fn pass_barrier(space: u32, steps: u32) {
  me.epochs[space] = min(me.epochs[space] / steps + 1, nowhere / steps - 1) * steps;
}

fn pass_subgroup_barrier(steps: u32) {
  me.epochs += vec2u(me.epochs % steps < vec2(steps - 1));
}

// A scalar or a vector has three records, each of an access that really happened: the greatest
// write, and the greatest read in each of two orders. A record is one number, whose digits are the
// workgroup, the epoch, the thread and the site, so a single atomic both leaves it and finds the
// last. If any earlier access races with this one, so does one of the three, or else two earlier
// ones raced with each other.
struct Watch {
  site: u32,
  first_site: u32,
  sites: u32,
  // 0 for storage. For workgroup memory, how many workgroups have records of their own. No more run
  // at once, unless the grid is on the device: then they take turns.
  pool: u32,
  owner: u32,
  owners: u32,
  epoch: u32,
  epochs: u32,
  // Whether its own epoch cannot be told from its neighbours.
  is_blind: bool,
}

// The other order, which is its own inverse. A later turn must still win.
fn flipped(w: Watch, who: vec2u) -> vec2u {
  return vec2(select(w.owners - 1 - who.x, who.x, w.pool != 0), volume(me.size) - 1 - who.y);
}

fn record_of(w: Watch, who: vec2u) -> u32 {
  return ((who.x * w.epochs + w.epoch) * volume(me.size) + who.y) * w.sites + w.site - w.first_site + 1;
}

fn races(w: Watch, leaf: u32, record: u32, is_flipped: bool) -> bool {
  if record == 0 { return false; }
  let access = (record - 1) / w.sites;
  let threads = volume(me.size);
  var who = vec2(access / threads / w.epochs, access % threads);
  if is_flipped { who = flipped(w, who); }
  // A later turn has taken the records, and this one can leave none.
  if (w.pool != 0) & (who.x > w.owner) { atomicStore(&notes.was_blind, 1); }
  let is_unordered = !w.is_blind & (access / threads % w.epochs == w.epoch) & (who.y != me.thread);
  if !select(w.pool == 0, is_unordered, who.x == w.owner) { return false; }
  let group = unflattened(select(who.x, me.group, w.pool != 0), me.grid);
  report(w.site, vec2(leaf, 0), w.first_site + (record - 1) % w.sites,
         group * me.size + unflattened(who.y, me.size));
  return true;
}

// `sites` has the access's own, its variable's first, and how many that has.
fn watch_for(sites: vec3u, pool: u32, steps: u32) -> Watch {
  let turn = max(pool, 1);
  let owners = (volume(me.grid) - 1) / turn + 1;
  let epochs = (nowhere - 1) / sites.z / volume(me.size) / owners;
  let epoch = me.epochs[u32(pool != 0)];
  let is_past_steps = (steps > 1) & (epoch % steps == steps - 1);
  let is_blind = (epoch >= epochs) | is_past_steps | (volume(me.grid) == nowhere);
  if is_blind { atomicStore(&notes.was_blind, 1); }
  return Watch(sites.x, sites.y, sites.z, pool, me.group / turn, owners, min(epoch, epochs - 1),
               select(epochs, 0, volume(me.grid) == nowhere), is_blind);
}

// In both, a load depends on the atomic before it, so that of two accesses at once one sees the other.
fn watch_write(start: u32, first: u32, count: u32, sites: vec3u, pool: u32, steps: u32) {
  let w = watch_for(sites, pool, steps);
  for (var leaf = first; leaf - first < count * min(w.epochs, 1); leaf++) {
    let at = start + 3 * leaf;
    var found = atomicMax(&notes.words[at], record_of(w, vec2(w.owner, me.thread)));
    for (var k = 1u; !races(w, leaf, found, k == 3) & (k < 3); k++) {
      found = atomicLoad(&notes.words[at + k]);
    }
  }
}

fn watch_read(start: u32, first: u32, count: u32, sites: vec3u, pool: u32, steps: u32) {
  let w = watch_for(sites, pool, steps);
  let who = vec2(w.owner, me.thread);
  for (var leaf = first; leaf - first < count * min(w.epochs, 1); leaf++) {
    let at = start + 3 * leaf;
    let before = atomicMax(&notes.words[at + 1], record_of(w, who)) &
                 atomicMax(&notes.words[at + 2], record_of(w, flipped(w, who)));
    // Always true, but it makes the load wait.
    if before != nowhere { races(w, leaf, atomicLoad(&notes.words[at]), false); }
  }
}

// Only what an entry point reaches can be linked.
@compute @workgroup_size(1)
fn offered() {
  check(begin(vec3(0), 0, vec3(1), vec3(1)) == start_line(0, 0), 0, vec2(0));
  pass_barrier(0, 1);
  pass_subgroup_barrier(1);
  watch_write(0, 0, 0, vec3(1), 0, 1);
  watch_read(0, 0, 0, vec3(1), 0, 1);
}
