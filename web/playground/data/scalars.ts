export interface Scalar {
  name: string;
  /** NumPy's code, less the byte order. */
  dtype: string;
  bytes: number;
  isFloat: boolean;
  min: number;
  max: number;
  get(memory: DataView, at: number, isLittleEndian: boolean): number;
  set(memory: DataView, at: number, value: number): void;
}

function scalar(name: string, get: Scalar["get"], set: Scalar["set"]): Scalar {
  const [kind, bits] = [name[0], Number(name.slice(1))];
  const isFloat = kind === "f";
  const min = isFloat ? -Infinity : kind === "u" ? 0 : -(2 ** (bits - 1));
  const max = isFloat ? Infinity : min + 2 ** bits - 1;
  return { name, dtype: kind + bits / 8, bytes: bits / 8, isFloat, min, max, get, set };
}

// Each is spelled out, as a call by a computed name is many times slower.
// prettier-ignore
export const scalars = [
  scalar("f16", (m, at, le) => m.getFloat16(at, le), (m, at, v) => m.setFloat16(at, v, true)),
  scalar("f32", (m, at, le) => m.getFloat32(at, le), (m, at, v) => m.setFloat32(at, v, true)),
  scalar("f64", (m, at, le) => m.getFloat64(at, le), (m, at, v) => m.setFloat64(at, v, true)),
  scalar("u8", (m, at) => m.getUint8(at), (m, at, v) => m.setUint8(at, v)),
  scalar("i8", (m, at) => m.getInt8(at), (m, at, v) => m.setInt8(at, v)),
  scalar("u16", (m, at, le) => m.getUint16(at, le), (m, at, v) => m.setUint16(at, v, true)),
  scalar("i16", (m, at, le) => m.getInt16(at, le), (m, at, v) => m.setInt16(at, v, true)),
  scalar("u32", (m, at, le) => m.getUint32(at, le), (m, at, v) => m.setUint32(at, v, true)),
  scalar("i32", (m, at, le) => m.getInt32(at, le), (m, at, v) => m.setInt32(at, v, true)),
  scalar("u64", (m, at, le) => Number(m.getBigUint64(at, le)), (m, at, v) => m.setBigUint64(at, BigInt(v), true)),
  scalar("i64", (m, at, le) => Number(m.getBigInt64(at, le)), (m, at, v) => m.setBigInt64(at, BigInt(v), true)),
];

export function scalarNamed(name: string): Scalar {
  const found = scalars.find((each) => each.name === name);
  if (!found) throw new Error(`the playground cannot hold ${name}`);
  return found;
}

export function checkFits({ name, isFloat, min, max }: Scalar, value: number): number {
  if (isFloat || (Number.isInteger(value) && value >= min && value <= max)) return value;
  throw new Error(`${value} does not fit in ${name}`);
}

/** The fewest digits that give the same scalar. */
export function textOf({ name }: Scalar, value: number): string {
  if (Object.is(value, -0)) return "-0";
  const round = name === "f32" ? Math.fround : name === "f16" ? Math.f16round : undefined;
  for (let digits = 1; round && digits <= 9; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (round(shorter) === value) return String(shorter);
  }
  return String(value);
}
