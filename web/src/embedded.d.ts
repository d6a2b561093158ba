/** The wasm module, gzipped and in base 64, as pack.js writes it. */
declare const wasm: string;
export default wasm;
