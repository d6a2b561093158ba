// Adds the wasm module to dist/, as a file for `wasmUrl` and as a script for everyone else. Bundlers
// agree on how to carry a script along, and on nothing else.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

import { transformSync } from "esbuild";

const built = (name) => new URL(`../build/web/bin/${name}`, import.meta.url);
const packed = (name) => new URL(`dist/${name}`, import.meta.url);

// Our own scripts keep their names, for stack traces, and lines that Node can quote at an error.
for (const name of readdirSync(packed("")).filter((name) => name.endsWith(".js"))) {
  const script = readFileSync(packed(name), "utf8");
  writeFileSync(
    packed(name),
    transformSync(script, { minifyWhitespace: true, lineLimit: 200 }).code,
  );
}

// Level 11 is Zopfli, whose output is gzip's format and some 4% smaller.
const input = readFileSync(built("core.wasm"));
const wasm = execFileSync("pigz", ["-11", "--no-time", "--blocksize", "4096"], { input }).toString(
  "base64",
);
writeFileSync(packed("embedded.js"), `export default "${wasm}";\n`);
copyFileSync(built("core.wasm"), packed("core.wasm"));
// Emscripten's own way to find the file is never used, but bundlers would follow it.
const glue = readFileSync(built("core.js"), "utf8");
const script = glue.replaceAll("import.meta.url", '""');
writeFileSync(packed("core.js"), transformSync(script, { minify: true, target: "es2022" }).code);
copyFileSync(new URL("../LICENSE", import.meta.url), packed("LICENSE"));
