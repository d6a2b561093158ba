// The page: which draft is open, and what each of its buttons does.
import { reflect, type Reflection } from "../dist/index.js";
import { Form } from "./controls.js";
import { byId, say } from "./dom.js";
import { type Draft, sourceName } from "./draft.js";
import { Editor } from "./editor.js";
import { draftIn, hashOf, isLink } from "./link.js";
import { faultsIn } from "./reports.js";
import { Results } from "./results.js";
import { exampleNamed, Shelf } from "./shelf.js";
import { signatureOf } from "./signature.js";
import { Viewer } from "./views/viewer.js";

const typingPauseMilliseconds = 300;

const picker = byId<HTMLSelectElement>("example");
const linkInput = byId<HTMLInputElement>("link");
const shelf = new Shelf();

let name: string;
let draft: Draft;
/** Of the last source that had no error, so that the controls stay while one is being typed. */
let reflection: Reflection | undefined;
let reflectionTimer: number | undefined;

const editor = new Editor(byId("editor"), (source) => {
  draft.source = source;
  edited();
  clearTimeout(reflectionTimer);
  reflectionTimer = setTimeout(reflectSource, typingPauseMilliseconds);
});
const form = new Form(byId("settings"), {
  changed(how) {
    edited();
    if (how === "chosen") showControls();
  },
  fileNotKept: (file) => say("notice", `This browser will not keep ${file} over a reload.`),
});
const results = new Results(editor, new Viewer(keep));

function keep(): void {
  if (!shelf.keep(name, draft))
    say("notice", "This browser will not keep your edits over a reload. Copy a link to keep them.");
}

function edited(): void {
  if (!linkInput.hidden) clearMessages();
  keep();
  results.edited(draft);
  showCaption();
}

function clearMessages(): void {
  say("notice", "");
  linkInput.hidden = true;
}

function showCaption(): void {
  const example = exampleNamed(name);
  const isOriginal = shelf.isOriginal(name, draft);
  say("about", example?.about ?? "This kernel came from a link. Read it before you run it.");
  say("discard", isOriginal ? "" : example ? "Reset" : "Remove");
  byId("edited").hidden = isOriginal || !example;
}

function showControls(): void {
  try {
    if (reflection) form.show(draft, signatureOf(reflection, draft));
    else form.clear("The controls appear once the source has no errors.");
  } catch (error) {
    form.clear((error as Error).message);
  }
}

async function reflectSource(): Promise<void> {
  const { source } = draft;
  try {
    const latest = await reflect(source, { file: sourceName });
    if (source !== draft.source) return;
    if (!results.isAbout(draft)) editor.underline([]);
    if (JSON.stringify(latest) === JSON.stringify(reflection)) return;
    reflection = latest;
    showControls();
  } catch (error) {
    if (source !== draft.source) return;
    editor.underline(faultsIn(error));
    if (!reflection) showControls();
  }
}

function open(chosen: string): void {
  shelf.current = name = chosen;
  draft = shelf.take(name);
  reflection = undefined;
  picker.replaceChildren(...shelf.names.map((each) => new Option(each)));
  picker.value = name;
  editor.open(draft.source);
  form.clear("");
  clearMessages();
  showCaption();
  results.open(draft, "Nothing has run yet. Press Run, or Ctrl+Enter.");
  void reflectSource();
  // Anything else may be a stranger's, or the kernel that hung the page last time.
  if (shelf.isOriginal(name, draft)) void results.run(draft);
}

async function followLink(): Promise<void> {
  const { hash, pathname, search } = location;
  // Or a reload would bring back the link in place of its edits.
  history.replaceState(null, "", pathname + search);
  try {
    open(shelf.addLinked(await draftIn(hash)));
  } catch (error) {
    if (!draft) open(shelf.current);
    say("notice", `The link cannot be opened: ${(error as Error).message}.`);
  }
}

async function copyLink(): Promise<void> {
  try {
    linkInput.value = new URL(await hashOf(draft), location.href).href;
  } catch (error) {
    return say("notice", `No link can be made: ${(error as Error).message}.`);
  }
  linkInput.hidden = false;
  const hasFiles = Object.values(draft.inputs).some(({ contents }) => contents === "file");
  const caveat = hasFiles ? " It does not carry your files." : "";
  try {
    await navigator.clipboard.writeText(linkInput.value);
    say("notice", `The link is copied.${caveat}`);
  } catch {
    say("notice", `Copy the link from here.${caveat}`);
  }
}

picker.onchange = () => open(picker.value);
linkInput.onfocus = () => linkInput.select();
// On a phone the result is far below the kernel. On a wide screen nothing scrolls.
byId("run").onclick = () => results.run(draft, () => byId("result").scrollIntoView());
byId("stop").onclick = () => results.stop();
byId("share").onclick = copyLink;
byId("discard").onclick = () => {
  if (!confirm(`Discard your version of "${name}"?`)) return;
  shelf.discard(name);
  open(exampleNamed(name) ? name : shelf.current);
  picker.focus();
};
// Before the editor sees it, which would insert a line.
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.stopPropagation();
    event.preventDefault();
    void results.run(draft);
  },
  { capture: true },
);
// A file that misses its row would otherwise take the place of the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
addEventListener("hashchange", () => isLink(location.hash) && followLink());

if (isLink(location.hash)) void followLink();
else open(shelf.current);
