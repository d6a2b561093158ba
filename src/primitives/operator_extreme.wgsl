// min and max: the item whose key is the greatest.

alias Total = Key;
alias Answer = Item;

fn lift(item: Item, position: u32) -> Total {
  return key_of(bits_of(item));
}

fn combine(a: Total, b: Total) -> Total {
  return select(a, b, exceeds(b, a));
}

fn merge(a: Total, b: Total) -> Total {
  return combine(a, b);
}

fn lower(total: Total) -> Answer {
  return item_of(bits_with_key(total));
}

fn neutral() -> Total {
  return Total();
}
