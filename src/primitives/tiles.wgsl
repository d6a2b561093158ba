// The reduction and the scan of any operator, along any axis. `reduce` gives each tile's total, and
// is repeated until a line has one. A scan reduces, scans the totals, and then runs `scan`.
//
// An operator has `lift` from an Item to a Total, `combine`, and `lower` to an Answer. The host
// declares `take` and `give`, which are those two or nothing, as a level needs. `merge` is `combine`
// for operands that a strided reduction has taken out of order.
//
// Positions 2i and 2i + 1 are combined, then pairs of those, and so on. What comes before a
// position is put together from such blocks, the largest first. So operands keep their order, no
// identity is needed, and a result's bits do not depend on the shape of a tile. Only
// `reduce_strided` departs from that, so its tiles are fixed where it matters.

// The array is `outer` x `length` x `inner`, and a line runs along the middle.
struct Lines {
  outer: u32,
  length: u32,
  inner: u32,
  // Workgroups across `inner`, and along a line.
  blocks: u32,
  tiles: u32,
  // How much of the line came before, in earlier windows.
  start: u32,
  inclusive: u32,
}

@group(0) @binding(0) var<uniform> lines: Lines;
@group(0) @binding(1) var<storage, read> source: array<Source>;
@group(0) @binding(2) var<storage, read_write> result: array<Result>;
@group(0) @binding(3) var<storage, read> before_tile: array<Total>;

// A workgroup has `stacks` x `columns` lines, and `seats` threads along a tile of each.
const rows = seats * items;

struct Place {
  rank: u32,
  seat: u32,
  // A thread beyond the last line repeats it, and writes nothing.
  has_line: bool,
  // The tile's first position, how many it has, and where the first is in the array.
  first: u32,
  count: u32,
  offset: u32,
  // Where the tile is in an array of totals.
  total: u32,
}

fn inner() -> u32 {
  return select(lines.inner, known_inner, known_inner > 0);
}

// A list's indices have no uniform, so quire can drop range tests and write a result to the host.
fn place_of(group: u32, rank: u32) -> Place {
  let blocks = select(lines.blocks, 1, known_inner > 0);
  let any_column = group % blocks * columns + rank % columns;
  let any_stack = group / blocks / lines.tiles * stacks + rank / (columns * seats);
  let column = min(any_column, inner() - 1);
  let stack = select(min(any_stack, lines.outer - 1), 0, is_list);
  let along = select(group / blocks % lines.tiles, group, is_list);
  let first = along * rows;
  return Place(rank, rank / columns % seats, (column == any_column) & (is_list | (stack == any_stack)),
               first, min(rows, lines.length - first),
               (stack * lines.length + first) * inner() + column,
               select(stack * lines.tiles + along, group, is_list) * inner() + column);
}

fn item_at(place: Place, row: u32) -> Total {
  return take(source[place.offset + row * inner()], lines.start + place.first + row);
}

// Past its end a line is read as its last again, so that no load waits for a branch.
fn within(place: Place, row: u32) -> u32 {
  return select(min(row, place.count - 1), row, is_list);
}

// A user's operator is only ever given real operands. A prefix sum needs no such care.
fn is_below(row: u32, count: u32) -> bool {
  return is_prefix_sum | (row < count);
}

fn join(left: Total, right: Total, has_right: bool) -> Total {
  if has_right { return combine(left, right); }
  return left;
}

fn extend(left: Total, right: Total, has_left: bool) -> Total {
  if has_left | is_prefix_sum { return combine(left, right); }
  return right;
}

// A thread's own items are the second half. The children of node i are 2i and 2i + 1.
alias Tree = array<Total, 2 * items>;

fn first_under(node: u32) -> u32 {
  return (node << (countLeadingZeros(node) - countLeadingZeros(items))) - items;
}

// Where lines are few, threads read and write rows in turn, and trade them for runs of their own.
var<workgroup> staged: array<Total, select(1, tile + tile / 32, is_staged)>;

fn stage_of(place: Place, row: u32) -> u32 {
  return spread((place.rank / (columns * seats) % stacks * rows + row) * columns + place.rank % columns);
}

// The row of a thread's kth access to memory.
fn row_of(place: Place, k: u32) -> u32 {
  return select(place.seat * items + k, k * seats + place.seat, is_staged);
}

fn load_run(tree: ptr<function, Tree>, place: Place) {
  for (var k = 0u; k < items; k++) { tree[items + k] = item_at(place, within(place, row_of(place, k))); }
  if is_staged {
    for (var k = 0u; k < items; k++) { staged[stage_of(place, row_of(place, k))] = tree[items + k]; }
    workgroupBarrier();
    for (var k = 0u; k < items; k++) { tree[items + k] = staged[stage_of(place, place.seat * items + k)]; }
  }
}

// Fills in the nodes, leaving out the tile's rows from `count` on, and gives the root.
fn grow(tree: ptr<function, Tree>, place: Place, count: u32) -> Total {
  for (var n = 1u; n < items; n++) {
    let i = items - n;
    tree[i] = join(tree[2 * i], tree[2 * i + 1], is_below(place.seat * items + first_under(2 * i + 1), count));
  }
  return tree[1];
}

// A tree of the same kind for each line, whose second half is the seats' totals.
var<workgroup> shared_tree: array<Total, 2 * threads>;

fn shared_node(place: Place, node: u32) -> u32 {
  return (place.rank / (columns * seats) % stacks * 2 * seats + node) * columns + place.rank % columns;
}

// The first seat gets the root.
fn grow_shared(place: Place, own: Total, count: u32) -> Total {
  var total = own;
  shared_tree[shared_node(place, seats + place.seat)] = total;
  for (var level = 0u; level < firstTrailingBit(seats); level++) {
    let nodes = seats >> (level + 1);
    workgroupBarrier();
    if place.seat < nodes {
      let node = nodes + place.seat;
      total = shared_tree[shared_node(place, 2 * node)];
      if is_below(((2 * place.seat + 1) << level) * items, count) {
        total = combine(total, shared_tree[shared_node(place, 2 * node + 1)]);
      }
      shared_tree[shared_node(place, node)] = total;
    }
  }
  return total;
}

fn write_total(place: Place, total: Total) {
  if place.has_line & (place.seat == 0) { result[place.total] = give(total); }
}

@compute @workgroup_size(threads)
fn reduce(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) rank: u32) {
  let place = place_of(group.x, rank);
  var tree: Tree;
  load_run(&tree, place);
  write_total(place, grow_shared(place, grow(&tree, place, place.count), place.count));
}

// For an operator that commutes, neighbouring threads can read neighbouring items.
@compute @workgroup_size(threads)
fn reduce_strided(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) rank: u32) {
  let place = place_of(group.x, rank);
  var total = item_at(place, within(place, place.seat));
  if place.count == rows {
    for (var k = 1u; k < items; k++) { total = combine(total, item_at(place, k * seats + place.seat)); }
  } else {
    for (var row = place.seat + seats; row < place.count; row += seats) { total = combine(total, item_at(place, row)); }
  }
  // Eight seats to one at each barrier, since a workgroup has no loads in flight meanwhile.
  for (var level = 0u; level < (firstTrailingBit(seats) + 2) / 3; level++) {
    let given = seats >> (3 * level);
    let kept = max(given / 8, 1);
    if (place.seat >= kept) & (place.seat < given) { shared_tree[shared_node(place, place.seat)] = total; }
    workgroupBarrier();
    if place.seat < kept {
      for (var k = 1u; k < 8; k++) {
        let other = place.seat + k * kept;
        let theirs = shared_tree[shared_node(place, min(other, given - 1))];
        if other < min(given, place.count) { total = merge(total, theirs); }
      }
    }
  }
  write_total(place, total);
}

@compute @workgroup_size(threads)
fn scan(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) rank: u32) {
  let place = place_of(group.x, rank);
  let own = place.seat * items;
  var has_before = (lines.start | place.first) != 0;
  var before = before_tile[place.total];
  var tree: Tree;
  load_run(&tree, place);
  if !has_before { before = neutral(); }
  // The last item comes before nothing, and a stream may not know it yet.
  grow_shared(place, grow(&tree, place, place.count - 1), place.count - 1);

  // Only the root was written since the last barrier, and nobody reads that.
  for (var level = 1u; level <= firstTrailingBit(seats); level++) {
    let node = (seats + place.seat) >> (firstTrailingBit(seats) - level);
    if (node % 2 == 1) & is_below(own, place.count) {
      before = extend(before, shared_tree[shared_node(place, node - 1)], has_before);
      has_before = true;
    }
  }
  var before_node: Tree;
  before_node[1] = before;
  for (var i = 1u; i < items; i++) {
    before_node[2 * i] = before_node[i];
    if is_below(own + first_under(2 * i + 1), place.count) {
      before_node[2 * i + 1] = extend(before_node[i], tree[2 * i], has_before | (first_under(i) > 0));
    }
  }
  for (var k = 0u; k < items; k++) {
    if (lines.inclusive != 0) & is_below(own + k, place.count) {
      before_node[items + k] = extend(before_node[items + k], tree[items + k], has_before | (k > 0));
    }
    if is_staged { staged[stage_of(place, own + k)] = before_node[items + k]; }
  }
  if is_staged { workgroupBarrier(); }

  for (var k = 0u; k < items; k++) {
    let row = row_of(place, k);
    if is_staged { before_node[items + k] = staged[stage_of(place, row)]; }
    // Writes past the end of a list are dropped, but with three components an index could wrap.
    if place.has_line & ((is_list & (known_inner != 3)) | (row < place.count)) {
      result[place.offset + within(place, row) * inner()] = give(before_node[items + k]);
    }
  }
}
