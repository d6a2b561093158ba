// The host declares `threads`, and the `items` that each takes, before any primitive's kernel.

const tile = threads * items;

// Threads that each hold consecutive words of workgroup memory would otherwise share banks.
fn spread(index: u32) -> u32 {
  return index + index / 32;
}
