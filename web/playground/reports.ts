// Finds the places in the source that the library's messages speak of.
import { QuireError } from "../dist/index.js";
import { sourceName } from "./draft.js";

export interface Fault {
  line: number;
  column: number;
  /** In characters, if the message underlines any. */
  length?: number;
  message: string;
}

/** Text to be shown under a line of the source. */
export interface Note {
  line: number;
  kind: "print" | "fault";
  text: string;
}

const name = sourceName.replace(".", "\\.");
const place = new RegExp(`${name}:(\\d+):(\\d+)`, "g");
const printedLine = new RegExp(`^${name}:(\\d+), (.*)`, "s");
const linesInNote = 3;

/** A race has two. */
export function faultsIn(error: unknown): Fault[] {
  if (!(error instanceof QuireError) || error.line === 0) return [];
  const { line, column } = error;
  const [heading, , underline] = error.message.split("\n");
  const message = heading
    .replace(new RegExp(`^${place.source}: `), "")
    .replaceAll(place, "line $1");
  const others = [...heading.matchAll(place)]
    .map((match) => ({ line: Number(match[1]), column: Number(match[2]) }))
    .filter((other) => other.line !== line)
    .map((other) => ({ ...other, message: `the other access: see line ${line}` }));
  return [{ line, column, length: underline?.match(/\^+/)?.[0].length, message }, ...others];
}

export function notesOfPrints(printed: string[]): Note[] {
  const byLine = new Map<number, string[]>();
  for (const [, line, text] of printed.map((each) => printedLine.exec(each) ?? [])) {
    if (!line) continue;
    if (!byLine.has(Number(line))) byLine.set(Number(line), []);
    byLine.get(Number(line))!.push(text);
  }
  return [...byLine].map(([line, texts]) => {
    const shown = texts.slice(0, linesInNote);
    if (texts.length > linesInNote) shown.push(`and ${texts.length - linesInNote} more`);
    return { line, kind: "print", text: shown.join("\n") };
  });
}
