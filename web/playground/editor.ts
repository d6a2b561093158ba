import { StreamLanguage } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { basicSetup, EditorView } from "codemirror";

import type { QuireError } from "../dist/index.js";

const tokens: [RegExp, string | null][] = [
  [/^\/\/.*/, "comment"],
  [/^@\w+/, "meta"],
  [
    /^(alias|break|case|const|continu(e|ing)|default|else|enable|fn|for|if|let|loop|override|return|struct|switch|var|while)\b/,
    "keyword",
  ],
  [/^(array|atomic|bool|ptr|[fiu](16|32)|vec[234][fhiu]?|mat[234]x[234][fh]?)\b/, "typeName"],
  [/^\d[\w.]*/, "number"],
  [/^(\w+|.)/, null],
];

const wgsl = StreamLanguage.define({
  token: (stream) => tokens.find(([pattern]) => stream.match(pattern))?.[1] ?? null,
  languageData: { commentTokens: { line: "//" } },
});

export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement) {
    this.view = new EditorView({ parent, extensions: [basicSetup, wgsl, lintGutter()] });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  set text(insert: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  /** Underlines from the error's column to the end of its line, or clears the mark. */
  mark(error?: QuireError): void {
    const { state } = this.view;
    const marks = [];
    if (error && error.line > 0) {
      const { from, to } = state.doc.line(Math.min(error.line, state.doc.lines));
      const message = error.message.split("\n")[0];
      marks.push({
        from: Math.min(from + error.column - 1, to),
        to,
        severity: "error" as const,
        message,
      });
    }
    this.view.dispatch(setDiagnostics(state, marks));
  }
}
