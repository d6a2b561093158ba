// Numbers are compared by their bits, so that no driver's view of NaN, -0 or subnormals matters. A
// Key is a u32, or a vec2u with the high word second. The host declares `is_float`, `is_signed` and
// `is_descending`, and one of the files order_*.wgsl.

const ones = ~Key();
const sign_bit = select(Key(), top_bit, is_signed);
const reversal = select(Key(), ones, is_descending);

fn exceeds(a: Key, b: Key) -> bool {
  let x = vec2u(a);
  let y = vec2u(b);
  return (x.y > y.y) | (is_wide & (x.y == y.y) & (x.x > y.x));
}

// The bits that turn a number into its key: all those of a float whose sign is in `negative`.
fn flips(negative: Key) -> Key {
  return reversal ^ (sign_bit | Key(u32(i32(vec2u(negative).y) >> 31) * u32(is_float)));
}

// Keys are in the order of their numbers, and NaN has the greatest in either direction.
fn key_of(bits: Key) -> Key {
  return select(bits ^ flips(bits), ones, is_float & exceeds(bits & ~sign_bit, infinity));
}

fn bits_with_key(key: Key) -> Key {
  return key ^ flips(~key ^ reversal);
}
