// The host declares Item and Total, which is wider for f16.

alias Answer = Item;

fn lift(item: Item, position: u32) -> Total {
  if counts_flags { return Total(item != 0); }
  return Total(item);
}

fn combine(a: Total, b: Total) -> Total {
  return a + b;
}

fn merge(a: Total, b: Total) -> Total {
  return combine(a, b);
}

// A sum starts from zero, so it is never -0.
fn lower(total: Total) -> Answer {
  return Answer(total + neutral());
}

fn neutral() -> Total {
  return Total();
}
