import { type Elements, type Field, readerOf, type Summary } from "../data/elements.js";
import { rounded, withCommas } from "../data/numbers.js";
import { css, kindOfNonFinite, nonFinite, seriesColours } from "./colours.js";

const height = 300;
const margin = { left: 58, right: 14, top: 14, bottom: 26 };

/** Round numbers from `low` to `high`, about `wanted` of them. */
function ticks(low: number, high: number, wanted: number, leastStep = 0): number[] {
  const rough = Math.max((high - low) / wanted, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: wanted + 1 }, (_, i) => (first + i) * step).filter((t) => t <= high);
}

function tickText(value: number): string {
  const isLong = value !== 0 && (Math.abs(value) >= 1e6 || Math.abs(value) < 1e-4);
  return isLong ? Number(value.toPrecision(3)).toExponential() : rounded(value);
}

/** Each column of pixels spans the values that fall in it, so no spike is lost. */
function columnsOf(elements: Elements, field: Field, columnCount: number) {
  const read = readerOf(elements, field);
  return Array.from({ length: columnCount }, (_, column) => {
    const first = Math.floor((column * elements.count) / columnCount);
    const end = Math.floor(((column + 1) * elements.count) / columnCount);
    let [low, high, kinds] = [Infinity, -Infinity, 0];
    for (let index = first; index < end; index++) {
      const value = read(index);
      if (!Number.isFinite(value)) {
        kinds |= 1 << kindOfNonFinite(value);
        continue;
      }
      if (value < low) low = value;
      if (value > high) high = value;
    }
    return { first, low, high, kinds };
  });
}

/** One line for each field. What is not finite is an upright bar. */
export function drawPlot(
  canvas: HTMLCanvasElement,
  elements: Elements,
  fields: Field[],
  { min, max }: Summary,
): void {
  const width = Math.max(canvas.clientWidth, 200);
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d")!;
  context.scale(devicePixelRatio, devicePixelRatio);

  const [plotWidth, plotHeight] = [
    width - margin.left - margin.right,
    height - margin.top - margin.bottom,
  ];
  const slack = 0.04 * (max - min || Math.abs(max) || 1);
  const [low, high] = min <= max ? [min - slack, max + slack] : [-1, 1];
  const last = Math.max(elements.count - 1, 1);
  const x = (index: number) => margin.left + (index / last) * plotWidth;
  const y = (value: number) => margin.top + ((high - value) / (high - low)) * plotHeight;

  context.font = "11px system-ui, sans-serif";
  const label = (text: string, align: CanvasTextAlign, left: number, top: number) => {
    Object.assign(context, { fillStyle: "#5c6b7a", textAlign: align }).fillText(text, left, top);
    context.fillStyle = "#e8ecf1";
  };
  for (const tick of ticks(low, high, 6)) {
    label(tickText(tick), "right", margin.left - 8, y(tick) + 4);
    context.fillRect(margin.left, Math.round(y(tick)), plotWidth, 1);
  }
  for (const tick of ticks(0, last, Math.ceil(plotWidth / 100), 1)) {
    label(
      withCommas(tick),
      x(tick) + 3 * withCommas(tick).length > width ? "right" : "center",
      x(tick),
      height - 8,
    );
    context.fillRect(Math.round(x(tick)), margin.top, 1, plotHeight);
  }

  const hasDots = elements.count < plotWidth / 6;
  fields.forEach((field, series) => {
    const [line, dots] = [new Path2D(), new Path2D()];
    let isBroken = true;
    for (const column of columnsOf(elements, field, Math.min(elements.count, plotWidth))) {
      const left = x(column.first);
      nonFinite.forEach(({ colour }, kind) => {
        if (!(column.kinds & (1 << kind))) return;
        context.fillStyle = css(colour);
        context.fillRect(left - 1, margin.top, 2, plotHeight);
      });
      if (column.low > column.high) {
        isBroken = true;
        continue;
      }
      if (isBroken) line.moveTo(left - 0.5, y(column.low));
      isBroken = false;
      for (const value of [column.low, column.high, column.low]) line.lineTo(left, y(value));
      if (hasDots) dots.roundRect(left - 2.5, y(column.low) - 2.5, 5, 5, 2.5);
    }
    const colour = seriesColours[series];
    Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.5 });
    context.lineJoin = "round";
    context.stroke(line);
    context.fill(dots);
  });
}
