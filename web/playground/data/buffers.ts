// Fills a uniform or storage binding as its settings say.
import type { Resource } from "../../dist/index.js";
import { type Draft, type InputSettings, oneOf } from "../draft.js";
import { fileOf } from "../files.js";
import { allocate, type Elements, fill } from "./elements.js";
import { about, type Input, movedTo } from "./input.js";
import { readNpy } from "./npy.js";
import {
  type Clock,
  counted,
  followsClock,
  parseCount,
  parseNumber,
  parseNumbers,
} from "./numbers.js";
import { fieldsOf, isArray, isRuntimeSized, type Part, partsOf } from "./parts.js";
import { randomFor } from "./random.js";
import { checkFits, type Scalar } from "./scalars.js";

export const defaultLength = 1024;

/** The first is the default. */
export const contentsFor = ({ kind }: Resource) =>
  kind === "read_write"
    ? (["zeros", "ramp", "random", "typed", "file"] as const)
    : (["ramp", "zeros", "random", "typed", "file"] as const);

/** Most kernels do nothing to be seen with a gain or a size of 0. */
export const defaultValue = ({ kind }: Resource) => (kind === "read_write" ? "0" : "1");

/** A part's numbers, before there is memory for them. Without `valueAt` they are zeros. */
interface Contents {
  count: number;
  width?: number;
  valueAt?(position: number, scalar: Scalar): number;
}

function wholeElements(numbers: number, perElement: number): number {
  if (numbers > 0 && numbers % perElement === 0) return numbers / perElement;
  throw new Error(`expected elements of ${counted(perElement, "number")}, and got ${numbers}`);
}

/** Too few values are repeated, so one stands for all. */
function typed(text: string, clock: Clock, perElement: number, length?: number): Contents {
  const values = parseNumbers(text, clock);
  if (values.length === 0) throw new Error("no values are typed");
  const count = length ?? wholeElements(values.length, perElement);
  if (values.length > count * perElement)
    throw new Error(`${values.length} values are typed, and it holds ${count * perElement}`);
  return { count, valueAt: (at, scalar) => checkFits(scalar, values[at % values.length]) };
}

async function fromFile(settings: InputSettings, perElement: number, fixedCount?: number) {
  const buffer = await (await fileOf(settings)).arrayBuffer();
  return about(settings.fileName ?? "its file", (): Contents => {
    const { shape, length, at } = readNpy(buffer);
    const count = wholeElements(length, perElement);
    if (fixedCount !== undefined && count !== fixedCount)
      throw new Error(`it has ${counted(count, "element")}, and the array has ${fixedCount}`);
    const axes = perElement > 1 && shape.at(-1) === perElement ? shape.slice(0, -1) : shape;
    const width = axes.length > 1 ? axes.at(-1) : undefined;
    return { count, width, valueAt: (position, scalar) => checkFits(scalar, at(position)) };
  });
}

function random(part: Part, { below }: InputSettings): Contents["valueAt"] {
  const next = randomFor(part.path);
  const bound = below ? parseNumber(below) : undefined;
  return (_, scalar) =>
    scalar.isFloat ? next() * (bound ?? 1) : checkFits(scalar, Math.floor(next() * (bound ?? 100)));
}

function ramp({ step = "1" }: InputSettings): Contents["valueAt"] {
  const rise = parseNumber(step);
  return (at, scalar) => checkFits(scalar, scalar.isFloat ? at * rise : Math.trunc(at * rise));
}

async function contentsOf(resource: Resource, part: Part, settings: InputSettings) {
  const perElement = fieldsOf(part).length;
  const start = { frame: 0, time: 0 };
  if (!isArray(part)) return typed(settings.values ?? defaultValue(resource), start, perElement, 1);

  const fixedCount = isRuntimeSized(part) ? undefined : part.type.count;
  const kind = oneOf(contentsFor(resource), settings.contents);
  if (kind === "file") return fromFile(settings, perElement, fixedCount);
  const length = fixedCount ?? (settings.length ? parseCount(settings.length) : undefined);
  if (kind === "typed") return typed(settings.values ?? "", start, perElement, length);
  const contents: Contents = { count: length ?? defaultLength };
  if (kind === "ramp") contents.valueAt = ramp(settings);
  if (kind === "random") contents.valueAt = random(part, settings);
  return contents;
}

export async function bufferInput(resource: Resource, inputs: Draft["inputs"]): Promise<Input> {
  const planned = await Promise.all(
    partsOf(resource).map(async (part) => {
      const settings = inputs[part.path] ?? {};
      const contents = await about(`'${part.path}'`, () => contentsOf(resource, part, settings));
      return { part, settings, ...contents };
    }),
  );
  const { array, headerBytes, type } = resource;
  const size = array ? headerBytes + planned.at(-1)!.count * array.stride : type.bytes;
  const bytes = await about(`'${resource.name}'`, () => allocate(size));

  const parts: Elements[] = [];
  const clocked: [Elements, string][] = [];
  for (const { part, settings, count, width, valueAt } of planned) {
    const stride = isArray(part) ? part.type.stride : part.type.bytes;
    const memory = new DataView(bytes.buffer, part.offset, count * stride);
    const [name, typeName, fields] = [part.path, part.type.name, fieldsOf(part)];
    const elements = { name, typeName, count, stride, fields, memory, width };
    if (valueAt) await about(`'${name}'`, () => fill(elements, valueAt));
    parts.push(elements);
    const isTyped = !isArray(part) || settings.contents === "typed";
    if (isTyped && followsClock(settings.values ?? "")) clocked.push([elements, settings.values!]);
  }
  return {
    bytes,
    parts,
    isZero: planned.every(({ valueAt }) => !valueAt),
    tick(copy, clock) {
      for (const [elements, text] of clocked) {
        const values = parseNumbers(text, clock);
        fill(movedTo(copy, elements), (position) => values[position % values.length]);
      }
    },
  };
}
