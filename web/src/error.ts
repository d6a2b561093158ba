import type { ErrorKind } from "./types.js";

/** A bad kernel, binding or argument, or a device that is full or lost; `kind` says which. */
export class QuireError extends Error {
  override name = "QuireError";

  /** `line` and `column` count from 1, and are 0 for an error that has no place in the source. */
  constructor(
    message: string,
    readonly line = 0,
    readonly column = 0,
    readonly kind: ErrorKind = "job",
  ) {
    super(message);
  }
}
