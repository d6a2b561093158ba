// The words and colour keys that go with a table, a plot or a picture.
import type { Elements, Field, Summary } from "../data/elements.js";
import { counted, rounded, withCommas } from "../data/numbers.js";
import { make } from "../dom.js";
import { css, nonFinite, scaleStops, seriesColours } from "./colours.js";

export function describe({ count, width, white, typeName }: Elements, summary: Summary): string {
  const { min, max, mean } = summary;
  const size = white && width ? `${width} × ${count / width} texels` : counted(count, "element");
  const range = `min ${rounded(min)} · max ${rounded(max)} · mean ${rounded(mean)}`;
  return [typeName, size, ...(min <= max ? [range] : [])].join(" · ");
}

/** Empty if all is finite. */
export function describeNonFinite({ nans, infinities, firstNonFinite }: Summary): string {
  const counts = [
    ...(nans ? [`${withCommas(nans)} NaN`] : []),
    ...(infinities ? [`${withCommas(infinities)} infinite`] : []),
  ];
  return counts.length > 0 ? `${counts.join(" and ")}, the first at index ${firstNonFinite}` : "";
}

function key(background: string, ...texts: string[]): HTMLElement {
  const swatch = make("i", { className: texts.length > 1 ? "scale" : "" });
  swatch.style.background = background;
  return make("span", {}, ...texts.slice(0, -1), swatch, ...texts.slice(-1));
}

export function keysFor(view: "plot" | "picture", fields: Field[], summary: Summary): Node[] {
  const { min, max, nans, infinities } = summary;
  const keys = [];
  if (view === "plot" && fields.length > 1)
    keys.push(...fields.map(({ name }, series) => key(seriesColours[series], name)));
  if (view === "picture" && fields.length === 1 && min <= max) {
    const gradient = `linear-gradient(to right, ${scaleStops.map(css).join()})`;
    keys.push(key(gradient, rounded(min), rounded(max)));
  }
  if (nans + infinities > 0)
    keys.push(...nonFinite.map((kind) => key(css(kind.colour), kind.text)));
  return keys;
}
