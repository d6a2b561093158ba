// One word of each number's key, which the radix sort can take as a u32.

@group(0) @binding(0) var<uniform> word: u32;
@group(0) @binding(1) var<storage, read> numbers: array<Item>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(threads)
fn key_words(@builtin(global_invocation_id) id: vec3u) {
  words[id.x] = vec2u(key_of(bits_of(numbers[id.x])))[word];
}
