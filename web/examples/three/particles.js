// quire moves particles in a buffer of three.js's, and WebGPURenderer draws them from there.
import { float, instancedArray } from "three/tsl";
import * as THREE from "three/webgpu";

import { Device } from "../../dist/index.js";

const source = `
  struct Orbit { radius: f32, phase: f32, speed: f32 }
  @group(0) @binding(0) var<uniform> time: f32;
  @group(0) @binding(1) var<storage, read> orbits: array<Orbit>;
  @group(0) @binding(2) var<storage, read_write> places: array<vec2f>;

  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    let orbit = orbits[id.x];
    let angle = orbit.phase + orbit.speed * time;
    places[id.x] = orbit.radius * vec2f(cos(angle), sin(angle));
  }`;

/** Two spiral arms, whose inner parts turn faster. */
export function orbitOf(index, count) {
  const radius = 0.1 + (0.85 * index) / count;
  const scatter = 0.6 * Math.sin(index * 12.9898);
  return { radius, phase: Math.PI * index + 5 * radius + scatter, speed: 0.3 / Math.sqrt(radius) };
}

export async function start(canvas, { count = 100_000, size = 0.003 } = {}) {
  const renderer = await new THREE.WebGPURenderer({ canvas }).init();
  const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);
  const attribute = instancedArray(count, "vec2");
  const material = new THREE.SpriteNodeMaterial({ color: 0xffc060 });
  material.positionNode = attribute.toAttribute();
  material.scaleNode = float(size);
  const sprites = Object.assign(new THREE.Sprite(material), { count });
  const scene = new THREE.Scene().add(sprites);
  // three.js makes its buffers when it first draws.
  renderer.render(scene, camera);

  const gpu = await Device.open({ device: renderer.backend.device });
  const move = await gpu.compile(source);
  const places = gpu.wrap(renderer.backend.get(attribute.value).buffer, move.resource("places"));
  const orbits = gpu.mirror(move.resource("orbits"), count);
  for (let i = 0; i < count; i++) orbits.set(i, orbitOf(i, count));

  let time = 0;
  async function frame(seconds) {
    time += seconds;
    // Calls keep their order. Once `submit` settles, what three.js submits comes after them.
    await Promise.all([
      orbits.flush(),
      move.run({ time, orbits: orbits.array, places }),
      gpu.submit(),
    ]);
    renderer.render(scene, camera);
  }
  return { frame, gpu, orbits };
}
