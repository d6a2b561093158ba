// Every primitive works on tiles of `threads` times `items` words, and never depends on another
// workgroup's progress. The host declares those, `T`, `scalar` and `operation` before this.

const tile = threads * items;

const as_u32 = 0;
const as_i32 = 1;
const as_f32 = 2;

const summing = 0;
const finding_min = 1;
const finding_max = 2;
const counting_flags = 3;

fn is_nan(bits: u32) -> bool {
  return scalar == as_f32 && (bits & 0x7fffffff) > 0x7f800000;
}

// Maps bits to a u32 in the same order as the value, and back.
fn ordered(bits: u32) -> u32 {
  if scalar == as_u32 { return bits; }
  return bits ^ select(0x80000000u, 0xffffffffu, scalar == as_f32 && bits >= 0x80000000);
}

fn unordered(key: u32) -> u32 {
  if scalar == as_u32 { return key; }
  return key ^ select(0x80000000u, 0xffffffffu, scalar == as_f32 && key < 0x80000000);
}

// A min is the max of the complement, so zero is the identity of every operation.
const takes_max = operation == finding_min || operation == finding_max;
const complement = select(0u, 0xffffffffu, operation == finding_min);

fn lift(bits: u32) -> T {
  if operation == counting_flags { return T(bits != 0); }
  if takes_max { return T(select(ordered(bits) ^ complement, 0xffffffffu, is_nan(bits))); }
  return bitcast<T>(bits);
}

fn lower(value: T) -> u32 {
  if takes_max { return unordered(u32(value) ^ complement); }
  return bitcast<u32>(value);
}

fn combine(a: T, b: T) -> T {
  return select(a + b, max(a, b), takes_max);
}

// Threads that each hold consecutive words of workgroup memory would otherwise share banks.
fn spread(index: u32) -> u32 {
  return index + index / 32;
}
