import type { Elements } from "./elements.js";
import type { Clock } from "./numbers.js";

/** What a binding holds before the run. */
export interface Input {
  bytes: Uint8Array<ArrayBuffer>;
  /** Views of `bytes`. */
  parts: Elements[];
  isZero: boolean;
  image?: { width: number; height: number; depth: number; format: string };
  /** Writes again, into a copy of `bytes`, the values that follow the clock. */
  tick?(bytes: Uint8Array<ArrayBuffer>, clock: Clock): void;
}

/** The same elements, in a copy of their binding. */
export const movedTo = ({ buffer }: Uint8Array<ArrayBuffer>, elements: Elements): Elements => ({
  ...elements,
  memory: new DataView(buffer, elements.memory.byteOffset, elements.memory.byteLength),
});

/** Says which setting or file an error is about. */
export async function about<T>(subject: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (cause) {
    throw new Error(`${subject}: ${(cause as Error).message}`, { cause });
  }
}
