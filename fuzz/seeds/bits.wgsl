enable f16;
@group(0) @binding(0) var<storage, read_write> b: array<u32>;
@compute @workgroup_size(1)
fn main() {
  let x = b[0];
  b[1] = extractBits(x, 4, x) + insertBits(x, x, 1, 2) + firstLeadingBit(x) + countOneBits(x);
  b[2] = pack4x8unorm(unpack4x8snorm(x)) + pack4xI8Clamp(unpack4xI8(x)) + dot4U8Packed(x, x);
  b[3] = bitcast<u32>(bitcast<vec2h>(x).yx) + bitcast<u32>(quantizeToF16(f32(x)));
  b[4] = u32((u64(x) * 3lu) >> 7) + u32(sqrt(f64(x))) + u32(i64(x) / -2li);
}
