// Headless Chromium, or the Firefox that FIREFOX names, on pages that Vite serves from the repository.
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { createServer } from "vite";

/** Without these, a headless Chromium has no WebGPU canvas and copies from no video. */
export const drawingFlags = [
  "--enable-features=Vulkan",
  "--use-angle=swiftshader",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

// Playwright drives only a Firefox of its own.
const launchFirefox = () =>
  puppeteer.launch({
    browser: "firefox",
    protocolTimeout: 600_000,
    executablePath: process.env.FIREFOX,
    extraPrefsFirefox: {
      "dom.webgpu.enabled": true,
      "gfx.webgpu.ignore-blocklist": true,
      // Or it calls its makers' servers.
      "network.dns.disabled": true,
    },
  });

export const launchBrowser = (flags = []) =>
  process.env.FIREFOX
    ? launchFirefox()
    : chromium.launch({
        executablePath: process.env.CHROMIUM,
        args: ["--enable-unsafe-webgpu", ...flags],
      });

export async function launch(flags) {
  const root = fileURLToPath(new URL("../..", import.meta.url));
  const server = await createServer({
    root,
    cacheDir: `${root}/build/vite`,
    logLevel: "error",
    optimizeDeps: { entries: ["web/playground/*.html", "web/examples/*/index.html"] },
    server: {
      host: "127.0.0.1",
      watch: null,
      hmr: false,
      // Only an isolated page has a clock that can time one frame.
      headers: {
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Embedder-Policy": "require-corp",
      },
    },
  });
  await server.listen();
  const browser = await launchBrowser(flags);
  return {
    async open(path = "web/test/blank.html") {
      const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
      await page.goto(server.resolvedUrls.local[0] + path);
      return page;
    },
    close: () => Promise.all([browser.close(), server.close()]),
  };
}
