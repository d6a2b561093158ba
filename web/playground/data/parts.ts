// A buffer is cut at its structs' members into parts, each one an array or a single value.
// A part has a row of controls, and a name to be looked at by.
import type { Resource, Type } from "../../dist/index.js";
import type { Field } from "./elements.js";
import { scalarNamed } from "./scalars.js";

export interface Part {
  path: string;
  offset: number;
  type: Type;
}

const maxParts = 256;
const maxFields = 1 << 16;

export const isArray = ({ type }: Part) => type.kind === "array";
export const isRuntimeSized = (part: Part) => isArray(part) && part.type.count === 0;

export function partsOf({ name, type }: Resource): Part[] {
  const parts: Part[] = [];
  const visit = (path: string, offset: number, type: Type) => {
    if (type.kind !== "structure") parts.push({ path, offset, type });
    if (parts.length > maxParts)
      throw new Error(`'${name}' has more members than the playground's limit of ${maxParts}`);
    for (const member of type.members)
      visit(`${path}.${member.name}`, offset + member.offset, member.type);
  };
  visit(name, 0, type);
  return parts;
}

/** Those of one element, if the part is an array. */
export function fieldsOf(part: Part): Field[] {
  const fields: Field[] = [];
  const visit = (path: string, offset: number, type: Type) => {
    if (type.kind === "scalar")
      fields.push({ name: path.replace(/^\./, ""), offset, scalar: scalarNamed(type.scalar) });
    if (fields.length > maxFields)
      throw new Error(`an element has more scalars than the playground's limit of ${maxFields}`);
    for (const member of type.members)
      visit(`${path}.${member.name}`, offset + member.offset, member.type);
    for (let i = 0; type.element && i < type.count; i++) {
      const step = type.kind === "vector" ? `.${"xyzw"[i]}` : `[${i}]`;
      visit(path + step, offset + i * type.stride, type.element);
    }
  };
  visit("", 0, isArray(part) ? part.type.element! : part.type);
  return fields;
}
