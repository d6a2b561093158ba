// The form for a draft's settings, made from what its entry point takes.
import type { Resource } from "../dist/index.js";
import { contentsFor, defaultLength, defaultValue } from "./data/buffers.js";
import { isArray, isRuntimeSized, type Part, partsOf } from "./data/parts.js";
import { isTexture, isWritable, textureContentsFor } from "./data/textures.js";
import { make } from "./dom.js";
import { type Draft, type InputSettings, oneOf } from "./draft.js";
import { keepFile } from "./files.js";
import { addresses, filters, isSampler, sameAs, type Signature } from "./signature.js";

export interface FormListener {
  /** A choice may call for other controls. Typing never does. */
  changed(how: "typed" | "chosen"): void;
  fileNotKept(name: string): void;
}

type Choice = string | readonly [value: string, text: string];

const contentsTexts: Record<string, string | undefined> = {
  ramp: "a ramp",
  typed: "typed values",
  card: "a test card",
  file: "a file",
};

const contentsChoices = (kinds: readonly string[]) =>
  kinds.map((kind): Choice => [kind, contentsTexts[kind] ?? kind]);

/** One row of controls, for one object of settings. A control's name is the row's and its label. */
class Row<Key extends string> {
  readonly element: HTMLElement;
  private readonly controls = make("div", { className: "controls" });

  constructor(
    private readonly title: string,
    detail: string,
    readonly settings: Partial<Record<Key, string>>,
    private readonly listener: FormListener,
  ) {
    const heading = make("div", { className: "heading" }, make("b", {}, title), detail);
    this.element = make("div", { className: "row" }, heading, this.controls);
  }

  text(key: Key, label: string, placeholder: string, className = ""): this {
    const value = this.settings[key] ?? "";
    const input = make("input", { value, placeholder, spellcheck: false, autocomplete: "off" });
    input.oninput = () => this.set(key, input.value, "typed");
    return this.add(label, input, className);
  }

  /** The first choice is the default. */
  choice(key: Key, label: string, choices: readonly Choice[]): this {
    const pairs = choices.map((each) => (typeof each === "string" ? [each, each] : each));
    const select = make("select", {}, ...pairs.map(([value, text]) => new Option(text, value)));
    select.selectedIndex = Math.max(
      pairs.findIndex(([value]) => value === this.settings[key]),
      0,
    );
    select.onchange = () => this.set(key, select.selectedIndex > 0 ? select.value : "", "chosen");
    return this.add(label, select);
  }

  /** The whole row takes a drop, whatever its contents are now. */
  file(accept: string): this {
    const settings: InputSettings = this.settings;
    const take = async (file?: File) => {
      if (!file) return;
      const keeping = keepFile(settings, file);
      this.listener.changed("chosen");
      if (!(await keeping)) this.listener.fileNotKept(file.name);
    };
    const { element } = this;
    element.ondragover = () => element.classList.add("dropping");
    element.ondragleave = () => element.classList.remove("dropping");
    element.ondrop = (event) => {
      element.classList.remove("dropping");
      void take(event.dataTransfer?.files[0]);
    };
    if (settings.contents !== "file") return this;

    const input = make("input", { type: "file", accept, className: "unseen" });
    input.onchange = () => take(input.files?.[0]);
    input.ariaLabel = `${this.title} file`;
    const text = settings.fileId
      ? settings.fileName
      : `Drop or choose ${settings.fileName ?? "one"}`;
    this.controls.append(make("label", { className: "file" }, input, text ?? ""));
    return this;
  }

  private add(label: string, control: HTMLElement, className = ""): this {
    control.ariaLabel = `${this.title} ${label}`;
    this.controls.append(make("label", { className }, make("span", {}, label), control));
    return this;
  }

  private set(key: Key, value: string, how: "typed" | "chosen"): void {
    this.settings[key] = value;
    this.listener.changed(how);
  }
}

export class Form {
  constructor(
    private readonly parent: HTMLElement,
    private readonly listener: FormListener,
  ) {}

  clear(message: string): void {
    this.parent.replaceChildren(make("p", { className: "quiet" }, message));
  }

  /** The control that had the focus gets it back. */
  show(draft: Draft, signature: Signature): void {
    const focused = this.parent.contains(document.activeElement) ? document.activeElement : null;
    const rows = [
      ...signature.resources.flatMap((resource) => this.rowsOf(resource, draft, signature)),
      ...signature.overrides.map(({ name, scalar, value }) => {
        const shown = scalar === "bool" && value !== undefined ? Boolean(value) : value;
        const row = new Row(name, `override ${scalar}`, draft.overrides, this.listener);
        return row.text(name, "value", String(shown ?? "needed"));
      }),
      this.jobRow(draft, signature),
    ];
    this.parent.replaceChildren(...rows.map(({ element }) => element));
    const controls = [...this.parent.querySelectorAll<HTMLElement>("input, select")];
    controls
      .find(({ ariaLabel }) => ariaLabel === focused?.ariaLabel)
      ?.focus({ preventScroll: true });
  }

  private jobRow({ job }: Draft, { entries, entry, pairs, hasDefaultGrid }: Signature) {
    const row = new Row("Job", `fn ${entry}`, job, this.listener);
    if (entries.length > 1) row.choice("entry", "entry point", entries);
    row
      .text("grid", "grid", hasDefaultGrid ? "auto" : "1 group")
      .choice("unit", "of", [
        ["over", "invocations"],
        ["groups", "workgroups"],
      ])
      .text("passes", "passes", "1", "short");
    const trades = pairs.map((pair): Choice => [pair.join(), pair.join(" ⇄ ")]);
    if (pairs.length > 0) row.choice("pingPong", "ping-pong", ["none", ...trades]);
    return row
      .choice("checks", "checks", ["none", "checked", "sanitize"])
      .choice("frames", "runs", ["once", ["animate", "each frame"]]);
  }

  private rowsOf(resource: Resource, draft: Draft, signature: Signature) {
    const rowFor = (path: string, typeName: string) => {
      const row = new Row(path, typeName, (draft.inputs[path] ??= {}), this.listener);
      row.element.classList.toggle("written", isWritable(resource));
      return row;
    };
    const { name, type } = resource;
    if (isSampler(resource)) {
      const row = rowFor(name, type.name);
      return [row.choice("filter", "filter", filters).choice("address", "address", addresses)];
    }
    if (isTexture(resource)) {
      const row = rowFor(name, type.name);
      row.choice("contents", "contents", contentsChoices(textureContentsFor(resource)));
      return [row.text("size", "size", "auto").file("image/*")];
    }
    return partsOf(resource).map((part) => {
      const row = rowFor(part.path, part.type.name);
      if (!isArray(part)) return row.text("values", "value", defaultValue(resource), "long");
      return arrayControls(row, resource, part, signature);
    });
  }
}

function arrayControls(
  row: Row<keyof InputSettings>,
  resource: Resource,
  part: Part,
  { pairs }: Signature,
) {
  const owners = pairs.filter(([read]) => read === part.path).map(([, owner]) => sameAs(owner));
  const kinds = [...contentsFor(resource), ...owners];
  const kind = oneOf(kinds, row.settings.contents);
  row.choice("contents", "contents", contentsChoices(kinds));
  if (isRuntimeSized(part) && kind !== "file" && !owners.includes(kind))
    row.text("length", "length", kind === "typed" ? "as typed" : String(defaultLength));
  if (kind === "ramp") row.text("step", "step", "1", "short");
  if (kind === "random") row.text("below", "below", "auto", "short");
  if (kind === "typed") row.text("values", "values", "1, 2.5, nan", "long");
  return row.file(".npy");
}
