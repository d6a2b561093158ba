// Headless Chromium on pages that Vite serves from the repository.
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { createServer } from "vite";

export const launchBrowser = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--enable-unsafe-webgpu"] });

export async function launch() {
  const root = fileURLToPath(new URL("../..", import.meta.url));
  const server = await createServer({
    root,
    cacheDir: `${root}/build/vite`,
    logLevel: "error",
    optimizeDeps: { entries: ["web/playground/index.html"] },
    server: { host: "127.0.0.1", watch: null, hmr: false },
  });
  await server.listen();
  const browser = await launchBrowser();
  return {
    async open(path = "web/test/blank.html") {
      const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
      await page.goto(server.resolvedUrls.local[0] + path);
      return page;
    },
    close: () => Promise.all([browser.close(), server.close()]),
  };
}
