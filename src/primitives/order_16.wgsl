// An f16 is the high half of its key.

alias Item = f16;
alias Key = u32;

const is_wide = false;
const top_bit = 0x80000000u;
const infinity = 0x7c000000u;

fn bits_of(item: Item) -> Key {
  return bitcast<u32>(vec2h(0, item));
}

fn item_of(bits: Key) -> Item {
  return bitcast<vec2h>(bits).y;
}
