// Moves rows closer or further apart. WebGPU copies texels only to and from rows that start at
// multiples of 256 bytes, and WGSL pads a vector of three.

struct Job { rows: u32, from_pitch: u32, to_pitch: u32, words: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

// The word from the one that holds the destination's byte `at` on. Padding is 0.
fn bytes_for(at: u32) -> u32 {
  let row = at / job.to_pitch;
  let column = at % job.to_pitch;
  if row >= job.rows || column >= job.from_pitch { return 0; }
  let byte = row * job.from_pitch + column;
  return source[byte / 4] >> (8 * (byte % 4));
}

@compute @workgroup_size(128)
fn quire_main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) blocks: vec3u) {
  for (var i = id.x; i < job.words; i += 128 * blocks.x) {
    var word = bytes_for(4 * i);
    if (job.from_pitch | job.to_pitch) % 4 != 0 {
      word = (word & 255) | ((bytes_for(4 * i + 1) & 255) << 8) |
             ((bytes_for(4 * i + 2) & 255) << 16) | (bytes_for(4 * i + 3) << 24);
    }
    destination[i] = word;
  }
}
