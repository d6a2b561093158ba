// A kernel with its settings: what an example is, what the page keeps, and what a link carries.
// Settings are the text that was typed, so half-written ones are kept too. A run judges them.

type Texts<Key extends string = string> = Partial<Record<Key, string>>;

export type InputSettings = Texts<
  | "contents"
  | "length"
  | "step"
  | "below"
  | "values"
  | "fileName"
  | "fileId"
  | "size"
  | "filter"
  | "address"
>;
export type JobSettings = Texts<
  "entry" | "grid" | "unit" | "passes" | "pingPong" | "checks" | "frames"
>;
export type ViewSettings = Texts<"name" | "as" | "field" | "width">;

export interface Draft {
  source: string;
  job: JobSettings;
  overrides: Texts;
  /** By the path of a part, such as `params.gain`. */
  inputs: Record<string, InputSettings>;
  view: ViewSettings;
}

/** The name that the library's messages give to the source. */
export const sourceName = "kernel.wgsl";

/** Sorted and without blanks, to be compared. It has no prototype, as `valueOf` is a WGSL name. */
function recordFrom<T>(given: unknown, convert: (value: unknown) => T | undefined) {
  const record: Record<string, T> = Object.create(null);
  if (typeof given !== "object" || given === null) return record;
  for (const key of Object.keys(given).sort()) {
    const value = convert(Reflect.get(given, key));
    if (value !== undefined) record[key] = value;
  }
  return record;
}

const textsFrom = (given: unknown) =>
  recordFrom(given, (value) => (typeof value === "string" && value !== "" ? value : undefined));

/** A copy that has only what a draft may have, whatever was given. */
export function draftFrom(given: unknown): Draft {
  const { source, job, overrides, inputs, view } = (given ?? {}) as Record<keyof Draft, unknown>;
  if (typeof source !== "string") throw new Error("it holds no kernel");
  return {
    source,
    job: textsFrom(job),
    overrides: textsFrom(overrides),
    inputs: recordFrom(inputs, (input) => {
      const texts = textsFrom(input);
      return Object.keys(texts).length > 0 ? texts : undefined;
    }),
    view: textsFrom(view),
  };
}

/** Equal for two drafts that run alike. */
export const fingerprint = (draft: Draft) => JSON.stringify({ ...draftFrom(draft), view: {} });

/** The first choice is the default. */
export function oneOf<T extends string>(choices: readonly T[], setting: string | undefined): T {
  return choices.find((choice) => choice === setting) ?? choices[0];
}
