import { type Elements, type Field, readerOf } from "../data/elements.js";
import { textOf } from "../data/scalars.js";
import { make } from "../dom.js";

export const rowsInTable = 100;

export function fillTable(
  table: HTMLTableElement,
  elements: Elements,
  fields: Field[],
  first: number,
): void {
  const { count, width } = elements;
  const titles = ["index", ...(width ? ["x, y"] : []), ...fields.map((f) => f.name || "value")];
  const rows = Array.from({ length: Math.min(rowsInTable, count - first) }, (_, row) => {
    const index = first + row;
    const places = [index, ...(width ? [`${index % width}, ${Math.floor(index / width)}`] : [])];
    const cells = fields.map((field) => {
      const value = readerOf(elements, field)(index);
      const className = Number.isFinite(value) ? "" : "non-finite";
      return make("td", { className }, textOf(field.scalar, value));
    });
    return make("tr", {}, ...places.map((place) => make("th", {}, String(place))), ...cells);
  });
  table.replaceChildren(
    make("thead", {}, make("tr", {}, ...titles.map((title) => make("th", {}, title)))),
    make("tbody", {}, ...rows),
  );
}
