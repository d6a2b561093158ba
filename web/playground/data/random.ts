/** Numbers from 0 up to 1. A name always gives the same ones, so a link gives the same result. */
export function randomFor(name: string): () => number {
  let counter = [...name].reduce((seed, letter) => scramble(seed + letter.codePointAt(0)!), 1);
  // 24 bits, so that none rounds up to 1 as an f32.
  return () => (scramble(counter++) >>> 8) / 2 ** 24;
}

function scramble(word: number): number {
  for (let round = 0; round < 3; round++) word = Math.imul(word ^ (word >>> 15), 0x9e3779b1);
  return word >>> 0;
}
