import { fileURLToPath } from "node:url";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));

export default {
  // The manual's pages are outside the npm package's folder.
  server: { fs: { allow: ["..", "../../docs", "../../README.md"].map(pathOf) } },
  build: { rolldownOptions: { input: ["index.html", "manual.html"].map(pathOf) } },
};
