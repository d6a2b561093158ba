import { Device, DeviceArray, QuireError } from "../dist/index.js";
import { drawCells, drawPlot } from "./draw.js";
import { Editor } from "./editor.js";
import { type Example, examples } from "./examples.js";

const element = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const show = (id: string, text: string) => (element(id).textContent = text);

const editor = new Editor(element("editor"));
const picker = element<HTMLSelectElement>("example");
const button = element<HTMLButtonElement>("run");

function sample(values: Float32Array | Uint32Array): string {
  const last = values.length - 1;
  const indices = [0, 1, 2, last >> 1, last];
  return indices
    .map((i) => `${`[${i}]`.padStart(10)}  ${Number(values[i].toPrecision(7))}`)
    .join("\n");
}

async function runOn(gpu: Device, example: Example, owned: { dispose(): void }[]): Promise<void> {
  const kernel = await gpu.compile(editor.text);
  owned.push(kernel);
  const job = await example.prepare(gpu);
  for (const value of Object.values(job.bindings))
    if (value instanceof DeviceArray) owned.push(value);
  const options = { ...job.options, checked: element<HTMLInputElement>("checked").checked };
  const [plan, ...shaders] = (await kernel.explain(job.bindings, options)).split("\n\n");

  const start = performance.now();
  await kernel.run(job.bindings, options);
  const values = await job.result.read();
  const time = (performance.now() - start).toFixed(1);

  const count = (value: number) => value.toLocaleString("en");
  show(
    "timing",
    `${count(values.length)} elements in ${time} ms, to compile, run and read back. ${count(gpu.stats.bytesUploaded)} bytes uploaded.`,
  );
  show("numbers", sample(values));
  show("plan", plan);
  show("generated", shaders.join("\n\n"));
  if (example.width) drawCells(element("picture"), values, example.width);
  else drawPlot(element("picture"), values);
}

async function run(): Promise<void> {
  if (button.disabled) return;
  button.disabled = picker.disabled = true;
  element("result").classList.add("stale");
  const owned: { dispose(): void }[] = [];
  let failure: Error | undefined;
  try {
    const example = examples[picker.selectedIndex];
    const gpu = await Device.open({ ...example.device, timeout: 60 });
    owned.push(gpu);
    show("adapter", gpu.adapter.name);
    await runOn(gpu, example, owned);
    element("result").classList.remove("stale");
  } catch (error) {
    failure = error as Error;
  }
  for (const object of owned) object.dispose();
  editor.mark(failure instanceof QuireError ? failure : undefined);
  show("error", failure?.message ?? "");
  element("error").hidden = !failure;
  button.disabled = picker.disabled = false;
}

function pick(): void {
  const { about, source } = examples[picker.selectedIndex];
  show("about", about);
  editor.text = source;
  void run();
}

picker.append(...examples.map(({ name }) => new Option(name)));
picker.addEventListener("change", pick);
button.addEventListener("click", run);
// Before the editor sees it, which would insert a line.
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.stopPropagation();
    event.preventDefault();
    void run();
  },
  { capture: true },
);
pick();
