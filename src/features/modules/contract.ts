// It imports nothing, so that its declarations are one file that a module's folder can hold.
type ContentBlock = { type: "text"; text: string } | { type: "image"; mimeType: string; data: string };
type JsonSchema = Record<string, unknown>;
type TaskState = "running" | "needs-login" | "stopped" | "ok" | "failed";
export type Env = Readonly<Record<string, string | undefined>>;

export type Locale = "en" | "zh";
export type Localized = Record<Locale, string>;
export type Text = string | Localized;
type Awaitable<T> = T | Promise<T>;

/** An entry of `ama.env.libs` in the manifest. */
export interface LibNeed {
  name: string;
  /** A range or a tag. By default, `latest`. */
  version?: string;
  /** The variable that, when set, names the registry. */
  registryEnv: string;
  registryDefault: string;
  purpose: string;
}

export interface NeedStatus {
  kind: "command" | "lib" | "plugin";
  name: string;
  ready: boolean;
  /** What to do when it is not ready. */
  fix?: string;
}

export interface ToolCall<A = Record<string, unknown>> {
  name: string;
  args: A;
  workspace: string;
  /** Where it would run: the workspace or, for a subagent, perhaps a worktree of it. */
  cwd: string;
  locale: Locale;
}

export interface ToolExec {
  signal: AbortSignal;
  /** The workspace or, for a subagent, perhaps a worktree of it. */
  cwd: string;
  /** Null when the user pressed a button. */
  sessionId: string | null;
  /** Shows the latest output of a call that is still running. */
  onUpdate(partial: string): void;
}

export interface ToolAnswer {
  content: string | ContentBlock[];
  isError?: boolean;
  /** What a script or a card's query gets in place of the text. */
  structured?: unknown;
}

export interface ModuleTool<A = Record<string, unknown>> {
  name: string;
  description: string;
  /** By default, no arguments. */
  parameters?: JsonSchema;
  execute(args: A, exec: ToolExec): Awaitable<string | ToolAnswer>;
}

export type Approval =
  | { kind: "read" }
  /** `fallback` stands in for the details when `approvalDetail` gives none. */
  | { kind: "ask"; question: Localized; fallback: Localized }
  | { kind: "deny"; reason: Text };

/** A fact a line, or why nobody can be asked. */
export type ApprovalDetail = Text | Text[] | { blocked: Text } | undefined;

export interface Gate {
  deniedTools?(context: { workspace: string | null; preset: string | null }): string[];
  /** Call the listener when the answer has changed. */
  subscribe?(listener: () => void): (() => void) | undefined;
}

export interface CardContent {
  title?: Text;
  /** By default, `failed` with an `error` and otherwise `ready`. */
  state?: "loading" | "failed" | "ready";
  text?: Text;
  error?: Text;
  fix?: Text;
  facts?: { label: Text; value: Text | number | boolean }[];
  table?: { columns: Text[]; rows: (Text | number | boolean)[][] };
  buttons?: { id: string; label: Text; tool: string; args?: Record<string, unknown> }[];
}

export interface LongTaskStep {
  kind: string;
  text: string;
}

export interface LongTaskRun<P = unknown, R = unknown> {
  readonly id: string;
  readonly payload: P;
  readonly target: string;
  /** The session that started it. Absent when the user did. */
  readonly session?: string;
  readonly state: TaskState;
  /** The latest ones. */
  readonly steps: readonly string[];
  readonly result?: R;
  /** How it ended. */
  readonly text?: string;
  /** Resolves when it has ended, in whatever way. */
  readonly done: Promise<void>;
}

export interface LongTaskDefinition<P = unknown, R = unknown> {
  /** A later build that uses the same key takes over the runs. */
  key: string;
  run(context: { payload: P; onStep(step: LongTaskStep): void; signal: AbortSignal }): Awaitable<R>;
  view(run: LongTaskRun<P, R>): { label: Text; detail?: Text; stoppable?: boolean };
  step?(step: LongTaskStep): Text;
  outcome?(result: R): { state: "ok" | "failed" | "needs-login"; text: Text };
  stopped?(run: LongTaskRun<P, R>): Text;
}

export interface LongTaskRegistry<P = unknown, R = unknown> {
  /** While a run with this `target` is live, it is returned instead. The default target is the payload as JSON. */
  start(options: { payload: P; session?: string; target?: string }): LongTaskRun<P, R>;
  stop(id: string, by?: { session?: string }): { ok: boolean; stopped: boolean };
  live(): LongTaskRun<P, R>[];
  list(): LongTaskRun<P, R>[];
  get(id: string): LongTaskRun<P, R> | undefined;
  subscribe(listener: (run: LongTaskRun<P, R>) => void): () => void;
  /** Drops its listeners. The runs go on. */
  dispose(): void;
}

export interface RunOptions {
  cwd?: string;
  /** Laid over `deps.env`. */
  env?: Env;
  input?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
  onOutput?(text: string): void;
}

export interface RunResult {
  /** Null when a signal ended it. */
  exitCode: number | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
  /** Whether the start of either was dropped. */
  truncated: boolean;
}

export interface ModuleDeps {
  name: string;
  workspace: string;
  /** The module's own folder, for its state. It outlasts builds, and goes with `uninstall`. */
  dataDir: string;
  locale: Locale;
  /** Without providers' keys, and with the commands of the module's plugins on its PATH. */
  env: Env;
  longTasks: { create<P, R>(definition: LongTaskDefinition<P, R>): LongTaskRegistry<P, R> };
  /** Runs a program, with no shell. It never outlives ama. */
  run(argv: string[], options?: RunOptions): Promise<RunResult>;
  needs(): NeedStatus[];
  /** Draws the card again, after a change that no tool call or long task made. */
  refresh(): void;
}

/** What `mount` returns. Each member may instead be exported beside `mount`. */
export interface MountedModule {
  registerTools(): ModuleTool[];
  /** Undefined leaves the call unclaimed: it runs if the tool only reads, and is refused if it `writes`. */
  needsApproval?(call: ToolCall): Awaitable<Approval | undefined>;
  approvalDetail?(call: ToolCall): Awaitable<ApprovalDetail>;
  card?(): Awaitable<CardContent>;
  longTasks?: LongTaskRegistry | LongTaskRegistry[];
  gate?: Gate;
  /** Called when the build is out of use: its calls and its long tasks have ended. */
  dispose?(): unknown;
}
