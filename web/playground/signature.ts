// What the chosen entry point takes. The controls and the job are both made from it, so a setting
// that is left over from an earlier source is neither shown nor used.
import type { Override, Reflection, Resource } from "../dist/index.js";
import { isTexture, isWritable } from "./data/textures.js";
import { type Draft, oneOf } from "./draft.js";

export const filters = ["linear", "nearest"] as const;
export const addresses = ["clamp-to-edge", "repeat", "mirror-repeat"] as const;

type Pair = readonly [read: string, written: string];

export interface Signature {
  entries: string[];
  entry: string;
  overrides: Override[];
  resources: Resource[];
  hasDefaultGrid: boolean;
  /** Bindings that are alike enough to trade memory, or to share it. */
  pairs: Pair[];
  pingPong?: Pair;
  /** For a read-only binding, the writable one whose memory it has. */
  aliases: Map<string, string>;
}

export const isSampler = (resource: Resource) => resource.kind === "opaque" && !isTexture(resource);

/** The `contents` of a binding that shares the memory of `owner`. */
export const sameAs = (owner: string) => `same as ${owner}`;

function areAlike(read: Resource, written: Resource): boolean {
  if (isWritable(read) || !isWritable(written)) return false;
  if (isTexture(read)) return isTexture(written);
  return read.kind === "read" && read.type.name === written.type.name;
}

export function signatureOf(reflection: Reflection, { job, inputs }: Draft): Signature {
  const entries = reflection.entryPoints.map(({ name }) => name);
  const entry = reflection.entryPoints.find(({ name }) => name === oneOf(entries, job.entry));
  if (!entry) throw new Error("The source has no @compute entry point.");
  const resources = reflection.resources.filter(({ name }) => entry.resources.includes(name));
  const pairs = resources.flatMap((read) =>
    resources.filter((other) => areAlike(read, other)).map(({ name }): Pair => [read.name, name]),
  );
  return {
    entries,
    entry: entry.name,
    overrides: reflection.overrides.filter(({ name }) => entry.overrides.includes(name)),
    resources,
    hasDefaultGrid: resources.some((each) => isWritable(each) && (each.array || isTexture(each))),
    pairs,
    pingPong: pairs.find((pair) => pair.join() === job.pingPong),
    aliases: new Map(
      pairs.filter(
        ([read, written]) =>
          inputs[read]?.contents === sameAs(written) &&
          resources.some(({ name, type }) => name === read && type.kind === "array"),
      ),
    ),
  };
}
