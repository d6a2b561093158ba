alias Item = u32;
alias Key = u32;

const is_wide = false;
const top_bit = 0x80000000u;
const infinity = 0x7f800000u;

fn bits_of(item: Item) -> Key {
  return item;
}

fn item_of(bits: Key) -> Item {
  return bits;
}
