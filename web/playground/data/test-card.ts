/** A sunset, for its smooth shades, curves and fine lines. */
export function drawTestCard(context: OffscreenCanvasRenderingContext2D): void {
  const { width, height } = context.canvas;
  const sky = context.createLinearGradient(0, 0, 0, height);
  ["#1c2a6b", "#c2508a", "#ffb35c", "#ffe9b0"].forEach((colour, i) =>
    sky.addColorStop(i / 3, colour),
  );
  context.fillStyle = sky;
  context.fillRect(0, 0, width, height);

  context.fillStyle = "#fff6d8";
  context.arc(0.66 * width, 0.42 * height, 0.17 * height, 0, 2 * Math.PI);
  context.fill();

  ["#8a4a86", "#4b3370", "#1f1d47"].forEach((colour, ridge) => {
    context.beginPath();
    context.moveTo(0, height);
    for (let step = 0; step <= 200; step++) {
      const wave = Math.sin(step / 19 + 2.4 * ridge) + 0.35 * Math.sin(step / 6 + ridge);
      context.lineTo((step / 200) * width, (0.6 + 0.13 * ridge + 0.06 * wave) * height);
    }
    context.lineTo(width, height);
    context.fillStyle = colour;
    context.fill();
  });

  context.fillStyle = "white";
  context.font = `bold ${0.16 * height}px sans-serif`;
  context.fillText("quire", 0.07 * width, 0.26 * height);
}
