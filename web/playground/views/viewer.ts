// Shows one part of a job's memory, by name, and saves it.
import { type Elements, type Field, summarize } from "../data/elements.js";
import { writeNpy } from "../data/npy.js";
import { byId, download, make, say } from "../dom.js";
import { oneOf, type ViewSettings } from "../draft.js";
import { seriesColours } from "./colours.js";
import { describe, describeNonFinite, keysFor } from "./legend.js";
import { drawPicture } from "./picture.js";
import { drawPlot } from "./plot.js";
import { fillTable, rowsInTable } from "./table.js";

const views = ["table", "plot", "picture"] as const;
type View = (typeof views)[number];

/** How many fields each can show at once. */
const maxFields = { table: 64, plot: seriesColours.length, picture: 4 };
const maxFieldChoices = 256;

const namePicker = byId<HTMLSelectElement>("shown");
const fieldPicker = byId<HTMLSelectElement>("field");
const widthInput = byId<HTMLInputElement>("width");
const firstInput = byId<HTMLInputElement>("first");
const canvas = byId<HTMLCanvasElement>("canvas");

/** An animation would close an open list, if that were rebuilt in each frame. */
function offer(select: HTMLSelectElement, choices: (HTMLOptionElement | HTMLOptGroupElement)[]) {
  const isSame =
    choices.length === select.children.length &&
    choices.every((choice, i) => choice.isEqualNode(select.children[i]));
  if (!isSame) select.replaceChildren(...choices);
}

function choose(select: HTMLSelectElement, value: string): void {
  if (select.value !== value) select.value = value;
}

export class Viewer {
  private settings: ViewSettings = {};
  private byName = new Map<string, Elements>();
  private gridWidth?: number;
  private firstNonFinite = 0;

  constructor(private readonly onChange: () => void) {
    namePicker.onchange = () => this.set({ name: namePicker.value, field: "" });
    fieldPicker.onchange = () => this.set({ field: fieldPicker.value });
    widthInput.oninput = () => this.set({ width: widthInput.value });
    firstInput.oninput = () => this.draw();
    for (const view of views) byId(`as-${view}`).onclick = () => this.set({ as: view });
    byId("earlier").onclick = () => this.showRow(firstInput.valueAsNumber - rowsInTable || 0);
    byId("later").onclick = () => this.showRow((firstInput.valueAsNumber || 0) + rowsInTable);
    byId("non-finite").onclick = () => this.showRow(this.firstNonFinite);
    byId("save-npy").onclick = () => download(`${this.shown!.name}.npy`, writeNpy(this.shown!));
    byId("save-png").onclick = () => {
      const { name } = this.shown!;
      canvas.toBlob((png) => png && download(`${name}.png`, png));
    };
    // A phone also resizes when its address bar slides away.
    let drawnWidth = innerWidth;
    addEventListener("resize", () => {
      if (drawnWidth !== innerWidth) this.draw();
      drawnWidth = innerWidth;
    });
  }

  /** Empties it. It reads and changes `settings` from now on. */
  open(settings: ViewSettings): void {
    this.settings = settings;
    widthInput.value = settings.width ?? "";
    firstInput.value = "";
    this.show([], []);
  }

  /** `gridWidth` is that of a grid with rows, which an array's picture is likely to share. */
  show(outputs: Elements[], inputs: Elements[], gridWidth?: number): void {
    const group = (label: string, suffix: string, all: Elements[]) => ({
      label,
      named: all.map((elements) => [elements.name + suffix, elements] as const),
    });
    const groups = [group("After the run", "", outputs), group("Before", " (input)", inputs)];
    this.byName = new Map(groups.flatMap(({ named }) => named));
    this.gridWidth = gridWidth;
    offer(
      namePicker,
      groups
        .filter(({ named }) => named.length > 0)
        .map(({ label, named }) =>
          make("optgroup", { label }, ...named.map(([name]) => new Option(name))),
        ),
    );
    this.draw();
  }

  private get shownName(): string {
    return oneOf([...this.byName.keys()], this.settings.name);
  }

  /** With rows as long as the user has said. A texture's are its own. */
  private get shown(): Elements | undefined {
    const elements = this.byName.get(this.shownName);
    if (!elements || elements.white) return elements;
    const typed = Number(this.settings.width);
    const width = Number.isInteger(typed) && typed > 0 ? typed : (elements.width ?? this.gridWidth);
    return { ...elements, width: width && width < elements.count ? width : undefined };
  }

  private set(changes: ViewSettings): void {
    Object.assign(this.settings, changes);
    this.onChange();
    this.draw();
  }

  private showRow(index: number): void {
    firstInput.valueAsNumber = Math.max(0, Math.min(index, this.shown!.count - 1));
    this.set({ as: "table" });
  }

  private fieldsFor(view: View, { fields }: Elements): Field[] {
    const choices = fields.slice(0, maxFieldChoices);
    const chosen = choices.find(({ name }) => name && name === this.settings.field);
    offer(fieldPicker, [new Option("all", ""), ...choices.map(({ name }) => new Option(name))]);
    choose(fieldPicker, chosen?.name ?? "");
    byId("field-label").hidden = fields.length === 1;
    return chosen ? [chosen] : fields.slice(0, maxFields[view]);
  }

  private draw(): void {
    const elements = this.shown;
    byId("viewer").hidden = !elements;
    if (!elements) return;
    const { count, width, white } = elements;
    const likely = width ? "picture" : count > 32 ? "plot" : "table";
    const view = oneOf([likely, ...views], this.settings.as);
    const fields = this.fieldsFor(view, elements);
    const summary = summarize(elements, fieldPicker.value ? fields : elements.fields);
    this.firstNonFinite = summary.firstNonFinite;

    choose(namePicker, this.shownName);
    byId("viewer").dataset.view = view;
    for (const each of views) byId(`as-${each}`).ariaPressed = String(each === view);
    byId("width-label").hidden = white !== undefined;
    say("summary", describe(elements, summary));
    say("non-finite", describeNonFinite(summary));
    byId("keys").replaceChildren(...(view === "table" ? [] : keysFor(view, fields, summary)));
    canvas.ariaLabel = `A ${view} of ${elements.name}`;

    if (view === "table") {
      const first = Math.max(0, Math.min(Math.floor(firstInput.valueAsNumber) || 0, count - 1));
      fillTable(byId("table"), elements, fields, first);
    } else if (view === "plot") {
      drawPlot(canvas, elements, fields, summary);
    } else {
      const columns = width ?? Math.ceil(Math.sqrt(count));
      widthInput.placeholder = String(columns);
      drawPicture(canvas, elements, fields, summary, columns);
    }
  }
}
