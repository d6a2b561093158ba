// Adds the wasm module to dist/, as a file for `wasmUrl` and as a script for everyone else. Bundlers
// agree on how to carry a script along, and on nothing else.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const built = (name) => new URL(`../build/web/bin/${name}`, import.meta.url);
const packed = (name) => new URL(`dist/${name}`, import.meta.url);

const wasm = gzipSync(readFileSync(built("core.wasm")), { level: 9 }).toString("base64");
writeFileSync(packed("embedded.js"), `export default "${wasm}";\n`);
copyFileSync(built("core.wasm"), packed("core.wasm"));
// Emscripten's own way to find the file is never used, but bundlers would follow it.
const glue = readFileSync(built("core.js"), "utf8");
writeFileSync(packed("core.js"), glue.replaceAll("import.meta.url", '""'));
copyFileSync(new URL("../LICENSE", import.meta.url), packed("LICENSE"));
