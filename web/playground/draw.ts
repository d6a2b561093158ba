type Values = Float32Array | Uint32Array;

const width = 1152;
const ink = "#1d62c9";

function clear(canvas: HTMLCanvasElement, height: number): CanvasRenderingContext2D {
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d")!;
  context.fillStyle = ink;
  return context;
}

export function drawCells(canvas: HTMLCanvasElement, values: Values, columns: number): void {
  const side = width / columns;
  const context = clear(canvas, (values.length / columns) * side);
  values.forEach((value, i) => {
    if (value)
      context.fillRect((i % columns) * side, Math.floor(i / columns) * side, side - 1, side - 1);
  });
}

/** Each column of pixels spans the values that fall in it, so no spike is lost. */
export function drawPlot(canvas: HTMLCanvasElement, values: Values): void {
  const [height, margin] = [520, 40];
  const lows = new Float64Array(width).fill(Infinity);
  const highs = new Float64Array(width).fill(-Infinity);
  for (let i = 0; i < values.length; i++) {
    if (!Number.isFinite(values[i])) continue;
    const column = Math.floor((i * width) / values.length);
    lows[column] = Math.min(lows[column], values[i]);
    highs[column] = Math.max(highs[column], values[i]);
  }
  const [low, high] = [Math.min(0, ...lows), Math.max(0, ...highs)];
  const y = (value: number) =>
    margin + ((high - value) / (high - low || 1)) * (height - 2 * margin);
  const context = clear(canvas, height);
  lows.forEach((least, x) => context.fillRect(x, y(highs[x]) - 1.5, 2, y(least) - y(highs[x]) + 3));
  context.fillStyle = "#5c6b7a";
  context.font = "22px system-ui, sans-serif";
  context.fillRect(0, y(0), width, 1);
  context.fillText(high.toPrecision(3), 12, 28);
  context.fillText(low.toPrecision(3), 12, height - 12);
}
