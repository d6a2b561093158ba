// argmin and argmax: the first position whose key is the greatest.

struct Total {
  key: Key,
  position: u32,
}

alias Answer = u32;

fn lift(item: Item, position: u32) -> Total {
  return Total(key_of(bits_of(item)), position);
}

fn either(a: Total, b: Total, takes_b: bool) -> Total {
  return Total(select(a.key, b.key, takes_b), select(a.position, b.position, takes_b));
}

fn combine(a: Total, b: Total) -> Total {
  return either(a, b, exceeds(b.key, a.key));
}

fn merge(a: Total, b: Total) -> Total {
  return either(a, b, exceeds(b.key, a.key) | (all(b.key == a.key) & (b.position < a.position)));
}

fn lower(total: Total) -> Answer {
  return total.position;
}

fn neutral() -> Total {
  return Total();
}
