// NumPy's .npy: a preamble, a Python dictionary as text, and the elements.
import { type Elements, readerOf } from "./elements.js";
import { type Scalar, scalars } from "./scalars.js";

const magic = [0x93, ...new TextEncoder().encode("NUMPY")];

/** Every number of a file, in C's order, with a record's fields in turn. */
export interface NpyArray {
  shape: number[];
  length: number;
  at(position: number): number;
}

interface Column {
  scalar: Scalar;
  offset: number;
  isLittleEndian: boolean;
}

/** `descr` is a type's code, or a list of names with codes, in which `V` is padding. */
function layoutOf(descr: string): { columns: Column[]; stride: number } {
  const unknown = new Error(`its dtype, ${descr.slice(0, 60)}, is not plain numbers`);
  const record = /\('[^']*', '([^']*)'\)/g;
  const isList = /^\[[, ]*\]$/.test(descr.replaceAll(record, ""));
  const codes = isList
    ? [...descr.matchAll(record)].map((match) => match[1])
    : [descr.slice(1, -1)];
  const columns: Column[] = [];
  let stride = 0;
  for (const code of codes) {
    const dtype = code.slice(1).replace("b1", "u1");
    const scalar = scalars.find((each) => each.dtype === dtype);
    if (scalar) columns.push({ scalar, offset: stride, isLittleEndian: code[0] !== ">" });
    else if (!/^V\d+$/.test(dtype)) throw unknown;
    stride += Number(dtype.slice(1));
  }
  if (columns.length === 0) throw unknown;
  return { columns, stride };
}

/** Where the element at that index of C's order is, if the first axis varies fastest. */
function fortranIndex(shape: number[], index: number): number {
  let moved = 0;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    moved = moved * shape[axis] + (index % shape[axis]);
    index = Math.floor(index / shape[axis]);
  }
  return moved;
}

export function readNpy(buffer: ArrayBuffer): NpyArray {
  const [bytes, memory] = [new Uint8Array(buffer), new DataView(buffer)];
  if (bytes.length < 12 || magic.some((byte, i) => bytes[i] !== byte))
    throw new Error("it is not a .npy file");
  const [textStart, textBytes] =
    bytes[6] === 1 ? [10, memory.getUint16(8, true)] : [12, memory.getUint32(8, true)];
  const start = textStart + textBytes;
  const header = new TextDecoder().decode(bytes.subarray(textStart, start));
  const descr = /'descr': *('[^']*'|\[.*\])/.exec(header)?.[1];
  const lengths = /'shape': *\(([\d, ]*)\)/.exec(header)?.[1];
  if (descr === undefined || lengths === undefined) throw new Error("its header is damaged");

  const shape = (lengths.match(/\d+/g) ?? []).map(Number);
  const count = shape.reduce((product, length) => product * length, 1);
  const { columns, stride } = layoutOf(descr);
  if (start + count * stride > bytes.length)
    throw new Error(`it is cut short, at ${bytes.length} of ${start + count * stride} bytes`);
  const isFortran = /'fortran_order': *True/.test(header);
  return {
    shape,
    length: count * columns.length,
    at(position) {
      const { scalar, offset, isLittleEndian } = columns[position % columns.length];
      const index = Math.floor(position / columns.length);
      const stored = isFortran ? fortranIndex(shape, index) : index;
      return scalar.get(memory, start + stored * stride + offset, isLittleEndian);
    },
  };
}

/** Without padding. Fields of one type make a last axis, and mixed ones make records. */
export function writeNpy(elements: Elements): Blob {
  const { count, fields, width } = elements;
  const shape = width && count % width === 0 ? [count / width, width] : [count];
  const isMixed = fields.some(({ scalar }) => scalar !== fields[0].scalar);
  if (!isMixed && fields.length > 1) shape.push(fields.length);
  const descr = isMixed
    ? `[${fields.map(({ name, scalar }) => `('${name}', '<${scalar.dtype}')`).join(", ")}]`
    : `'<${fields[0].scalar.dtype}'`;
  const text = new TextEncoder().encode(
    `{'descr': ${descr}, 'fortran_order': False, 'shape': (${shape.join(", ")},), }`,
  );

  // Only version 3 takes a long header, or names that are not ASCII.
  const isPlain = text.length < 65_000 && text.every((byte) => byte < 128);
  const textStart = isPlain ? 10 : 12;
  const header = new Uint8Array(Math.ceil((textStart + text.length + 1) / 64) * 64).fill(0x20);
  header.set([...magic, isPlain ? 1 : 3, 0]);
  new DataView(header.buffer).setUint32(8, header.length - textStart, true);
  header.set(text, textStart);
  header[header.length - 1] = 0x0a;

  const stride = fields.reduce((sum, { scalar }) => sum + scalar.bytes, 0);
  const packed = new DataView(new ArrayBuffer(count * stride));
  let offset = 0;
  for (const field of fields) {
    const read = readerOf(elements, field);
    for (let i = 0; i < count; i++) field.scalar.set(packed, i * stride + offset, read(i));
    offset += field.scalar.bytes;
  }
  return new Blob([header, packed]);
}
