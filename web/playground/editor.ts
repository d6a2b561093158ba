import { StreamLanguage } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { basicSetup } from "codemirror";

import { make } from "./dom.js";
import type { Fault, Note } from "./reports.js";

const tokens: [RegExp, string | null][] = [
  [/^\/\/.*/, "comment"],
  [/^"([^"\\]|\\.)*"/, "string"],
  [/^@\w+/, "meta"],
  [
    /^(alias|assert|break|case|const|continu(e|ing)|default|else|enable|fn|for|if|let|loop|override|print|return|struct|switch|var|while)\b/,
    "keyword",
  ],
  [
    /^(array|atomic|bool|ptr|sampler|texture_\w+|[fiu](16|32)|vec[234][fhiu]?|mat[234]x[234][fh]?)\b/,
    "typeName",
  ],
  [/^\d[\w.]*/, "number"],
  [/^(\w+|.)/, null],
];

const wgsl = StreamLanguage.define({
  token: (stream) => tokens.find(([pattern]) => stream.match(pattern))?.[1] ?? null,
  languageData: { commentTokens: { line: "//" } },
});

class NoteWidget extends WidgetType {
  constructor(readonly note: Note) {
    super();
  }

  eq({ note }: NoteWidget): boolean {
    return note.text === this.note.text && note.kind === this.note.kind;
  }

  toDOM(): HTMLElement {
    return make("div", { className: `note ${this.note.kind}` }, this.note.text);
  }
}

const setNotes = StateEffect.define<DecorationSet>();

/** Notes stay with their lines as the text around them is edited. */
const notesField = StateField.define({
  create: () => Decoration.none,
  update: (notes, { effects, changes }): DecorationSet =>
    effects.find((effect) => effect.is(setNotes))?.value ?? notes.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;

  constructor(parent: HTMLElement, onEdit: (text: string) => void) {
    this.extensions = [
      basicSetup,
      wgsl,
      notesField,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The kernel's source" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onEdit(state.doc.toString());
      }),
    ];
    this.view = new EditorView({ parent });
  }

  /** With a new history, so that undo cannot bring another draft's text into this one. */
  open(doc: string): void {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
  }

  underline(faults: Fault[]): void {
    const marks = faults.map(({ line, column, length = Infinity, message }) => {
      const { from: start, to: end } = this.line(line);
      const from = Math.min(start + column - 1, end);
      return { from, to: Math.min(from + length, end), severity: "error" as const, message };
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  annotate(notes: Note[]): void {
    const widgets = notes.map((note) =>
      Decoration.widget({ widget: new NoteWidget(note), block: true, side: 1 }).range(
        this.line(note.line).to,
      ),
    );
    this.view.dispatch({ effects: setNotes.of(Decoration.set(widgets, true)) });
  }

  /** Leaves the focus and the cursor where they are. The margin has room for the line's note. */
  reveal(line: number): void {
    this.view.dispatch({
      effects: EditorView.scrollIntoView(this.line(line).from, { yMargin: 70 }),
    });
  }

  /** The text may have been cut since the run began. */
  private line(number: number) {
    const { doc } = this.view.state;
    return doc.line(Math.min(number, doc.lines));
  }
}
