// Copies pieces of any size to any byte offset, which WebGPU's own copies cannot. A thread writes
// one word of the destination. Pieces do not overlap, but two may share a word.

struct Patch {
  first_thread: u32,
  threads: u32,
  threads_per_piece: u32,
  piece_bytes: u32,
  source_offset: u32,
  // Piece k goes to destination_offset + piece_bytes * source[indices + k], modulo 2^32.
  destination_offset: u32,
  indices: u32,
  has_indices: u32,
}

@group(0) @binding(0) var<uniform> job: Patch;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<atomic<u32>>;

@compute @workgroup_size(128)
fn quire_main(@builtin(global_invocation_id) id: vec3u) {
  let thread = job.first_thread + id.x;
  if thread >= job.threads { return; }
  let piece = thread / job.threads_per_piece;
  var start = job.destination_offset;
  if job.has_indices != 0 { start += job.piece_bytes * source[job.indices + piece]; }

  let word = start / 4 + thread % job.threads_per_piece;
  let low = max(start, word * 4);
  let high = min(start + job.piece_bytes, word * 4 + 4);
  if low >= high { return; }

  let at = job.source_offset + piece * job.piece_bytes + (low - start);
  var value = source[at / 4] >> (at % 4 * 8);
  if at % 4 + (high - low) > 4 { value |= source[at / 4 + 1] << (32 - at % 4 * 8); }

  if high - low == 4 {
    atomicStore(&destination[word], value);
  } else {
    let mask = ((1u << ((high - low) * 8)) - 1) << (low % 4 * 8);
    atomicAnd(&destination[word], ~mask);
    atomicOr(&destination[word], (value << (low % 4 * 8)) & mask);
  }
}
