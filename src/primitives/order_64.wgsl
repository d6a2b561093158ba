alias Item = vec2u;
alias Key = vec2u;

const is_wide = true;
const top_bit = vec2u(0, 0x80000000);
const infinity = vec2u(0, 0x7ff00000);

fn bits_of(item: Item) -> Key {
  return item;
}

fn item_of(bits: Key) -> Item {
  return bits;
}
