// The least and the greatest word in each block of a column, among those below 2^31 and among the rest.

struct Job {
  // In words.
  stride: u32,
  // The source has `count` elements, the first of which is `skipped` into the block `first_block`.
  count: u32,
  skipped: u32,
  first_block: u32,
  blocks: u32,
  block_elements: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> source: array<u32>;
// Four words a block, starting as zeros. The least is held as its complement, so all only rise.
@group(0) @binding(2) var<storage, read_write> summary: array<atomic<u32>>;

@compute @workgroup_size(64)
fn quire_main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
              @builtin(local_invocation_index) thread: u32) {
  for (var block = group.x; block < job.blocks; block += groups.x) {
    let first = max(block * job.block_elements, job.skipped) - job.skipped;
    let end = min((block + 1) * job.block_elements - job.skipped, job.count);
    var found = vec4u();
    for (var i = first + thread; i < end; i += 64) {
      let word = source[i * job.stride];
      let both = vec2u(~word, word);
      found = max(found, select(vec4u(both, 0, 0), vec4u(0, 0, both), word >= 0x80000000));
    }
    for (var k = 0u; k < 4; k++) {
      if found[k] != 0 { atomicMax(&summary[4 * (job.first_block + block) + k], found[k]); }
    }
  }
}
