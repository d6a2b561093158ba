// The drafts to pick from: each example, as it was last edited, and kernels that came by a link.
import { type Draft, draftFrom, fingerprint } from "./draft.js";
import { examples } from "./examples.js";
import { forgetFile } from "./files.js";

const draftPrefix = "quire:draft:";
const currentKey = "quire:current";
const linkedName = "Linked kernel";

export const exampleNamed = (name: string) => examples.find((example) => example.name === name);

export class Shelf {
  /** Those that storage refused, which last as long as the page. */
  private readonly unsaved = new Map<string, Draft>();

  get names(): string[] {
    const stored = withStorage((storage) => Object.keys(storage)) ?? [];
    const kept = stored
      .filter((key) => key.startsWith(draftPrefix))
      .map((key) => key.slice(draftPrefix.length))
      .filter((name) => this.edited(name))
      .sort(new Intl.Collator("en", { numeric: true }).compare);
    return [...new Set([...examples.map(({ name }) => name), ...kept, ...this.unsaved.keys()])];
  }

  get current(): string {
    const name = withStorage((storage) => storage.getItem(currentKey));
    return name && this.names.includes(name) ? name : examples[0].name;
  }

  set current(name: string) {
    withStorage((storage) => storage.setItem(currentKey, name));
  }

  take(name: string): Draft {
    return this.edited(name) ?? draftFrom(exampleNamed(name) ?? { source: "" });
  }

  /** Whether it is an example that runs as it was written. */
  isOriginal(name: string, draft: Draft): boolean {
    const example = exampleNamed(name);
    return example !== undefined && fingerprint(draftFrom(example)) === fingerprint(draft);
  }

  /** Gives whether the draft will outlast the page. */
  keep(name: string, draft: Draft): boolean {
    this.unsaved.set(name, draft);
    withStorage((storage) => {
      storage.setItem(draftPrefix + name, JSON.stringify(draft));
      this.unsaved.delete(name);
    });
    return !this.unsaved.has(name);
  }

  /** Gives its name. Each link has a place of its own, so that it replaces nobody's work. */
  addLinked(draft: Draft): string {
    for (let number = 1; ; number++) {
      const name = `${linkedName} ${number}`;
      const there = this.edited(name);
      if (there && fingerprint(there) !== fingerprint(draft)) continue;
      this.keep(name, draft);
      return name;
    }
  }

  discard(name: string): void {
    Object.values(this.take(name).inputs).forEach(forgetFile);
    this.unsaved.delete(name);
    withStorage((storage) => storage.removeItem(draftPrefix + name));
  }

  private edited(name: string): Draft | undefined {
    return (
      this.unsaved.get(name) ??
      withStorage((storage) => draftFrom(JSON.parse(storage.getItem(draftPrefix + name) ?? "")))
    );
  }
}

/** Storage may be forbidden, full or damaged, and the page works without it. */
function withStorage<T>(action: (storage: Storage) => T): T | undefined {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}
