// Starts and stops runs, and shows what comes of them.
import { QuireError } from "../dist/index.js";
import { withCommas } from "./data/numbers.js";
import { byId, say } from "./dom.js";
import { type Draft, draftFrom, fingerprint } from "./draft.js";
import type { Editor } from "./editor.js";
import type { Job } from "./job.js";
import { faultsIn, type Note, notesOfPrints } from "./reports.js";
import { NoDeviceError, run, type Watcher } from "./runner.js";
import type { Viewer } from "./views/viewer.js";

type State = "idle" | "running" | "done" | "stopped" | "failed";

function gridWidthOf({ options: { over } }: Job): number | undefined {
  return Array.isArray(over) && over.length > 1 ? over[0] : undefined;
}

export class Results {
  private running?: AbortController;
  private printNotes: Note[] = [];
  /** Of the draft as it is now, and of those that the viewer and the notes show. */
  private fingerprints: { current?: string; viewer?: string; notes?: string } = {};

  constructor(
    private readonly editor: Editor,
    private readonly viewer: Viewer,
  ) {}

  /** Forgets the last draft's results. */
  open(draft: Draft, invitation: string): void {
    this.stop();
    this.fingerprints = {};
    this.viewer.open(draft.view);
    this.showPrinted([]);
    this.showPlan("");
    this.hideError();
    this.enter("idle", invitation);
    this.edited(draft);
  }

  edited(draft: Draft): void {
    this.fingerprints.current = fingerprint(draft);
    this.markStale();
  }

  /** Whether the marks in the editor are from a run of this very draft. */
  isAbout(draft: Draft): boolean {
    return this.fingerprints.notes === fingerprint(draft);
  }

  stop(): void {
    if (!this.running) return;
    this.running.abort();
    this.running = undefined;
    this.enter("stopped", "Stopped.");
  }

  /** Takes the place of a run that is under way. `onResult` is told of its first frame. */
  async run(live: Draft, onResult?: () => void): Promise<void> {
    this.stop();
    const { signal } = (this.running = new AbortController());
    const draft = draftFrom(live);
    const ranAs = (this.fingerprints.notes = fingerprint(draft));
    this.showPrinted([]);
    this.hideError();
    this.markStale();
    this.enter("running", "Running…");

    const show = (job: Job, hasOutputs: boolean) => {
      this.viewer.show(hasOutputs ? job.outputs : [], job.inputs, gridWidthOf(job));
      this.fingerprints.viewer = ranAs;
      this.markStale();
    };
    const isAnimated = draft.job.frames === "animate";
    let unfinished: Job | undefined;
    let adapter: string | undefined;
    const watcher: Watcher = {
      prepared: (job) => (unfinished = job),
      planned: (adapterName, explanation) => {
        adapter = adapterName.trim();
        this.showPlan(explanation);
      },
      progressed: (fraction) => {
        if (unfinished) say("status", `Running… ${Math.floor(100 * fraction)}%`);
      },
      printed: (lines) => this.showPrinted(lines),
      ran: (job, frame, milliseconds) => {
        unfinished = undefined;
        show(job, true);
        if (frame === 0) onResult?.();
        const what = isAnimated ? `Frame ${withCommas(frame)}` : "Ran";
        const time = `${milliseconds.toFixed(1)} ms with transfers`;
        say("status", `${what} in ${time}${adapter ? `, on ${adapter}` : ""}.`);
      },
    };
    try {
      await run(draft, watcher, signal);
      if (!signal.aborted) this.enter("done");
    } catch (error) {
      if (signal.aborted) return;
      if (unfinished) show(unfinished, false);
      if (adapter === undefined) this.showPlan("");
      this.enter("failed", unfinished ? "The run failed, so only its inputs are here." : "Failed.");
      this.showError(error as Error);
    }
    if (!signal.aborted) this.running = undefined;
  }

  private enter(state: State, status?: string): void {
    document.body.dataset.state = state;
    // A button that is really disabled would drop the focus.
    byId("stop").ariaDisabled = String(state !== "running");
    // So that a screen reader does not read out each frame.
    byId("status").ariaBusy = String(state === "running");
    if (status !== undefined) say("status", status);
  }

  private markStale(): void {
    const { current, viewer = current, notes = current } = this.fingerprints;
    byId("stale").hidden = viewer === current;
    byId("viewer").classList.toggle("stale", viewer !== current);
    for (const id of ["editor", "error", "printed", "planned"])
      byId(id).classList.toggle("stale", notes !== current);
  }

  private showPrinted(lines: string[]): void {
    this.printNotes = notesOfPrints(lines);
    this.editor.annotate(this.printNotes);
    say("output", lines.join("\n"));
    byId("printed").hidden = lines.length === 0;
  }

  private showPlan(explanation: string): void {
    const [plan, ...shaders] = explanation.split("\n\n");
    say("plan", plan);
    say("generated", shaders.join("\n\n"));
    byId("planned").hidden = plan === "";
  }

  private hideError(): void {
    say("error", "");
    byId("no-device").hidden = true;
    this.editor.underline([]);
  }

  private showError(error: Error): void {
    const isLost = error instanceof QuireError && error.kind === "lost";
    say("error", error.message + (isLost ? "\nYour work is kept. Run opens a new device." : ""));
    byId("no-device").hidden = !(error instanceof NoDeviceError);
    const faults = faultsIn(error);
    this.editor.underline(faults);
    this.editor.annotate([
      ...this.printNotes,
      ...faults.map(({ line, message }): Note => ({ line, kind: "fault", text: message })),
    ]);
    if (faults.length > 0) this.editor.reveal(faults[0].line);
    // The editor takes a frame to make room for the notes.
    requestAnimationFrame(() => byId("trouble").scrollIntoView({ block: "nearest" }));
  }
}
