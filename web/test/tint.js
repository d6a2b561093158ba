// Has Tint validate every shader in a folder. Usage: node tint.js FOLDER
import { readdirSync, readFileSync } from "node:fs";
import { create } from "webgpu";

const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "subgroups"] });
const folder = process.argv[2];
const names = readdirSync(folder);
let failed = 0;
for (const name of names) {
  device.pushErrorScope("validation");
  device.createShaderModule({ code: readFileSync(`${folder}/${name}`, "utf8") });
  const error = await device.popErrorScope();
  if (error) console.error(`${name}: ${error.message}`);
  failed += error ? 1 : 0;
}
console.log(`${names.length - failed} passed, ${failed} failed`);
process.exit(failed === 0 && names.length > 0 && gpu ? 0 : 1);
