export type Rgb = readonly [number, number, number];

export const css = (colour: Rgb) => `rgb(${colour.join(" ")})`;

export const seriesColours = ["#2563c9", "#0f9470", "#b7791f", "#7048c8", "#5c6b7a", "#0e8fb0"];

/** None of them is on the scale. */
export const nonFinite = [
  { text: "NaN", colour: [255, 0, 200] },
  { text: "+∞", colour: [240, 50, 30] },
  { text: "−∞", colour: [150, 90, 255] },
] as const;

/** An index into `nonFinite`. */
export const kindOfNonFinite = (value: number) => (Number.isNaN(value) ? 0 : value > 0 ? 1 : 2);

/** From the least value to the greatest, ever lighter. */
export const scaleStops: Rgb[] = [
  [14, 22, 54],
  [30, 84, 160],
  [32, 160, 160],
  [160, 216, 120],
  [255, 248, 200],
];

export const scale = Array.from({ length: 256 }, (_, level): Rgb => {
  const at = (level / 256) * (scaleStops.length - 1);
  const [low, high] = scaleStops.slice(Math.floor(at));
  const mix = (i: number) => Math.round(low[i] + (high[i] - low[i]) * (at % 1));
  return [mix(0), mix(1), mix(2)];
});
