// Numbers as people type them and read them.

/** What the words `frame` and `time` stand for in typed values. */
export interface Clock {
  frame: number;
  time: number;
}

const words = new Map([
  ["nan", NaN],
  ["inf", Infinity],
  ["-inf", -Infinity],
  ["infinity", Infinity],
  ["-infinity", -Infinity],
  ["true", 1],
  ["false", 0],
]);

/** Brackets only part numbers, so a list can be pasted from JSON or from Python. */
const wordsIn = (text: string) => text.split(/[\s,;()[\]]+/).filter(Boolean);

export const followsClock = (text: string) =>
  wordsIn(text).some((word) => word === "frame" || word === "time");

export function parseNumbers(text: string, clock?: Clock): number[] {
  return wordsIn(text).map((word) => {
    if (clock && (word === "frame" || word === "time")) return clock[word];
    const named = words.get(word.toLowerCase());
    if (named !== undefined) return named;
    const value = Number(word.replaceAll("_", ""));
    if (Number.isNaN(value)) throw new Error(`'${word.slice(0, 40)}' is not a number`);
    return value;
  });
}

export function parseNumber(text: string): number {
  const numbers = parseNumbers(text);
  if (numbers.length !== 1) throw new Error(`expected one number, not '${text.slice(0, 40)}'`);
  return numbers[0];
}

/** Such as "640 x 480" or "640, 480". */
export function parseSize(text: string, maxAxes: number): number[] {
  const size = parseNumbers(text.replaceAll(/[x×]/g, " "));
  const isWhole = size.every((length) => Number.isSafeInteger(length) && length > 0);
  if (isWhole && size.length > 0 && size.length <= maxAxes) return size;
  const wanted = maxAxes === 1 ? "one whole number" : `up to ${maxAxes} whole numbers`;
  throw new Error(`expected ${wanted} from 1 up, not '${text.slice(0, 40)}'`);
}

export const parseCount = (text: string) => parseSize(text, 1)[0];

export const withCommas = (count: number) => count.toLocaleString("en");

export const counted = (count: number, noun: string) =>
  `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;

export const rounded = (value: number) =>
  Number.isSafeInteger(value) ? String(value) : String(Number(value.toPrecision(4)));
