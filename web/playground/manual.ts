// The repository's own pages, which are trusted, as HTML. `?page=docs/guide.md` picks one.
import { marked } from "marked";

import { byId } from "./dom.js";

const root = "../../";
const pages = import.meta.glob<string>(["../../README.md", "../../docs/*.md"], {
  query: "?raw",
  import: "default",
});
const images = import.meta.glob<string>("../../docs/*.{png,svg}", {
  query: "?url",
  import: "default",
  eager: true,
});

const wanted = new URLSearchParams(location.search).get("page");
const page = wanted && root + wanted in pages ? wanted : "README.md";
const article = byId("manual");

/** From the repository's root, with the fragment. Nothing, for another site. */
function resolve(reference: string): [path: string, hash: string] | undefined {
  const { protocol, pathname, hash } = new URL(reference, `file:///${page}`);
  return protocol === "file:" ? [pathname.slice(1), hash] : undefined;
}

article.innerHTML = await marked(await pages[root + page](), {
  walkTokens(token) {
    if (token.type !== "link" && token.type !== "image") return;
    const [path, hash] = resolve(token.href) ?? [];
    if (path === undefined) return;
    token.href = root + path in pages ? `?page=${path}${hash}` : (images[root + path] ?? "");
  },
});
// The rest of the repository is not served.
for (const link of article.querySelectorAll('a[href=""]')) link.replaceWith(...link.childNodes);
for (const heading of article.querySelectorAll("h1, h2, h3")) {
  const words = heading.textContent.toLowerCase().replaceAll(/[^\w -]/g, "");
  heading.id = words.replaceAll(" ", "-");
}
document.title = `${article.querySelector("h1")?.textContent} · quire manual`;
document.getElementById(location.hash.slice(1))?.scrollIntoView();
