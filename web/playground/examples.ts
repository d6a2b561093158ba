// An example is a draft like any other: all that it does can be done with the controls.
import type { Draft } from "./draft.js";
import add from "./examples/add.wgsl?raw";
import blank from "./examples/blank.wgsl?raw";
import inPlace from "./examples/in-place.wgsl?raw";
import julia from "./examples/julia.wgsl?raw";
import large from "./examples/large.wgsl?raw";
import life from "./examples/life.wgsl?raw";
import print from "./examples/print.wgsl?raw";
import race from "./examples/race.wgsl?raw";
import sparse from "./examples/sparse.wgsl?raw";
import swirl from "./examples/swirl.wgsl?raw";

export interface Example extends Partial<Draft> {
  name: string;
  about: string;
  source: string;
}

export const examples: Example[] = [
  {
    name: "A first kernel",
    about:
      "A wave plus noise, over 1,024 numbers. Edit the kernel, or paste your own: the controls below follow its bindings.",
    source: add,
    inputs: { x: { step: "0.02" }, noise: { contents: "random" }, gain: { values: "0.25" } },
  },
  {
    name: "Print and assert",
    about:
      "A kernel can print, and its lines appear under the statement. Lower the bound in the assert to 1000 to see one fail.",
    source: print,
  },
  {
    name: "Find a race",
    about:
      "This kernel lacks a barrier, and may give the right answer all the same. The sanitizer names both lines. Uncomment line 10 to mend it.",
    source: race,
    inputs: { x: { contents: "ramp", length: "256" } },
    job: { checks: "sanitize" },
  },
  {
    name: "Swirl a picture",
    about:
      "A texture, a sampler and a storage texture. Drop a picture of your own on the row named “photo”.",
    source: swirl,
    inputs: { photo: { size: "720 x 480" }, twist: { values: "3" } },
  },
  {
    name: "Julia set",
    about: "It runs in each frame until you stop it. The value “time” counts seconds.",
    source: julia,
    inputs: { escape: { length: "153600" }, seconds: { values: "time" } },
    job: { grid: "480 x 320", frames: "animate" },
  },
  {
    name: "Game of life",
    about:
      "One generation a frame, on a torus of 144 by 96. The two bindings trade memory after each pass.",
    source: life,
    inputs: { now: { contents: "random", below: "2", length: "13824" }, next: { length: "13824" } },
    job: { grid: "144 x 96", pingPong: "now,next", frames: "animate" },
  },
  {
    name: "Sparse update",
    about: "12 changes to a million zeros. Each is a struct, typed as its numbers in order.",
    source: sparse,
    inputs: {
      changes: {
        contents: "typed",
        values:
          "(20000, 1) (80000, 2) (130000, 3) (200000, 4) (310000, 5) (360000, -1) (470000, -2) (560000, 3) (640000, 4) (720000, -3) (850000, 1) (940000, 2)",
      },
      z: { length: "1000000" },
    },
    job: { grid: "12" },
  },
  {
    name: "In place",
    about:
      "One array is bound as both “before” and “after”, and is reversed. As in NumPy, reads see it as it was before the dispatch.",
    source: inPlace,
    inputs: { before: { contents: "same as after" }, after: { contents: "ramp" } },
  },
  {
    name: "Past one buffer",
    about:
      "40 million numbers are 153 MiB, more than the 128 MiB that one binding holds by default. The kernel sees one array.",
    source: large,
    inputs: { z: { length: "40000000" } },
  },
  {
    name: "Your own kernel",
    about:
      "A place for your own code. This browser keeps it, as it does your edits of any example.",
    source: blank,
  },
];
