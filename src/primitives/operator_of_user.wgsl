// Follows the user's text, which declares Element and `combine`. The host declares `neutral`.

alias Item = Element;
alias Total = Element;
alias Answer = Element;

fn lift(item: Item, position: u32) -> Total {
  return item;
}

fn merge(a: Total, b: Total) -> Total {
  return combine(a, b);
}

fn lower(total: Total) -> Answer {
  return total;
}

// Checks that text, and gives the layout of its elements.
@group(0) @binding(4) var<storage, read_write> elements: array<Element>;

@compute @workgroup_size(1)
fn probe() {
  elements[0] = combine(elements[0], neutral());
}
