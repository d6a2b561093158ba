import { type Elements, type Field, readerOf, type Summary } from "../data/elements.js";
import { kindOfNonFinite, nonFinite, scale } from "./colours.js";

const maxSide = 4096;

/**
 * One field is drawn on the scale of colours, and several as red, green, blue and, in a texture,
 * alpha. A picture that is too large for a canvas is thinned.
 */
export function drawPicture(
  canvas: HTMLCanvasElement,
  elements: Elements,
  fields: Field[],
  { min, max }: Summary,
  columns: number,
): void {
  const { count, white } = elements;
  const rows = Math.ceil(count / columns);
  const thinning = Math.ceil(Math.max(columns, rows) / maxSide);
  const [width, height] = [Math.ceil(columns / thinning), Math.ceil(rows / thinning)];
  const image = new ImageData(width, height);
  const { data } = image;

  const isColour = fields.length > 1;
  const [low, high] = isColour && white ? [0, white] : [min, max];
  const gain = 255 / (high - low || 1);
  const readers = fields.slice(0, white ? 4 : 3).map((field) => readerOf(elements, field));
  for (let pixel = 0; pixel < width * height; pixel++) {
    const index = (Math.floor(pixel / width) * columns + (pixel % width)) * thinning;
    if (index >= count) break;
    data[4 * pixel + 3] = 255;
    for (let channel = 0; channel < readers.length; channel++) {
      const value = readers[channel](index);
      if (!Number.isFinite(value)) {
        data.set(nonFinite[kindOfNonFinite(value)].colour, 4 * pixel);
        break;
      }
      const level = Math.round((value - low) * gain);
      if (isColour) data[4 * pixel + channel] = level;
      else data.set(scale[level], 4 * pixel);
    }
  }
  Object.assign(canvas, { width, height });
  canvas.classList.toggle("enlarged", 2 * width <= canvas.clientWidth);
  canvas.getContext("2d")!.putImageData(image, 0, 0);
}
