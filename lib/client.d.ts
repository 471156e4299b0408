import { ComponentProps, ReactNode } from "react";
type Tone = "neutral" | "accent" | "success" | "warning" | "danger";
export declare const Badge: ({ tone, children }: {
  tone?: Tone;
  children: ReactNode;
}) => ReactNode;
export declare const Spinner: ({ size, tone }: {
  size?: number;
  tone?: Tone;
}) => ReactNode;
/** A bar for a share from 0 to 1. The figure belongs beside it, in words. */
export declare const Meter: ({ share, tone }: {
  share: number;
  tone?: Tone;
}) => ReactNode;
/** Each is a stroke on a grid of 16. */
declare const PATHS: {
  agent: string;
  alert: string;
  arrowDown: string;
  arrowUp: string;
  branch: string;
  chart: string;
  check: string;
  circle: string;
  clock: string;
  close: string;
  code: string;
  comment: string;
  copy: string;
  diff: string;
  done: string;
  down: string;
  edit: string;
  failed: string;
  file: string;
  folder: string;
  globe: string;
  half: string;
  image: string;
  inbox: string;
  info: string;
  left: string;
  list: string;
  more: string;
  pause: string;
  paused: string;
  play: string;
  plus: string;
  question: string;
  rewind: string;
  right: string;
  search: string;
  settings: string;
  shield: string;
  spark: string;
  stop: string;
  stopped: string;
  terminal: string;
  tool: string;
  trash: string;
  turning: string;
};
type IconName = keyof typeof PATHS;
/** It is only decoration: whatever it stands for has to be said in words too. */
export declare function Icon({ name, size, tone, className }: {
  name: IconName;
  size?: number;
  tone?: string;
  className?: string;
}): ReactNode;
interface Looks {
  look?: "primary" | "quiet" | "danger";
  small?: boolean;
  icon?: IconName;
  /** The name of one that has only an icon. */
  label?: string;
  busy?: boolean;
  className?: string;
  children?: ReactNode;
}
export declare const Button: (props: Looks & ComponentProps<"button">) => ReactNode;
export declare const LinkButton: (props: Looks & ComponentProps<"a">) => ReactNode;
export declare function CopyButton({ text }: {
  text: string;
}): ReactNode;
/** `language` is a name or a path. */
export declare function Code({ text, language }: {
  text: string;
  language?: string;
}): ReactNode;
/** What a program printed, as a terminal would leave it. Only its end shows until the rest is asked for. */
export declare function Output({ text }: {
  text: string;
}): ReactNode;
interface DiffLine {
  kind: "added" | "removed" | "same" | "heading";
  text: string;
  /** Its number in the old file, and in the new. */
  old?: number;
  now?: number;
  /** The line that it replaces, or that replaces it. */
  twin?: DiffLine;
}
type DiffLayout = "unified" | "split";
interface DiffProps {
  text: string;
  /** Says which language it is in. */
  path?: string;
  layout?: DiffLayout;
  /** The lines that show until the rest is asked for. */
  fold?: number;
  /** Not even its start is drawn until it is near the screen. */
  lazy?: boolean;
  /** Makes each line's number a button. */
  onComment?(line: DiffLine): void;
  /** What goes under a line. */
  under?(line: DiffLine): ReactNode;
}
export declare function Diff({ text, path, layout, fold, lazy, onComment, under }: DiffProps): ReactNode;
interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** Is given what ties the control to its label and hint. */
  children(ties: {
    id: string;
    "aria-describedby"?: string;
  }): ReactNode;
}
export declare function Field({ label, hint, children }: FieldProps): ReactNode;
type Control<T extends "input" | "textarea" | "select", V = string> = Omit<ComponentProps<T>, "onChange" | "value"> & {
  value: V;
  onChange(value: V): void;
};
export declare const Input: ({ onChange, className, ...rest }: Control<"input">) => ReactNode;
/** Ctrl+Enter or ⌘Enter submits its form. */
export declare function TextArea({ onChange, ...rest }: Control<"textarea">): ReactNode;
type Options<V> = readonly (readonly [value: V, label: string])[];
export declare function Select<V extends string>({ options, quiet, onChange, ...rest }: Control<"select", V> & {
  options: Options<V>;
  quiet?: boolean;
}): ReactNode;
export declare function Checkbox({ label, hint, value, onChange, ...rest }: Control<"input", boolean> & {
  label: string;
  hint?: string;
}): ReactNode;
export declare function Segmented<V extends string>({ label, options, value, onChange }: {
  label: string;
  options: Options<NoInfer<V>>;
  value: V;
  onChange(value: NoInfer<V>): void;
}): ReactNode;
/** As in `850`, `1.2k`, `128k` and `1M`. */
declare function formatTokens(amount: number): string;
export declare const money: (usd: number) => string;
export declare const percent: (share: number) => string;
/** As in `3 files`, where `zh` has the measure word: `个文件`. */
export declare const plural: (amount: number, en: string, zh: string) => string;
export declare function elapsed(ms: number): string;
/** As in `5m ago` and `in 2h`. */
export declare function ago(time: string | number | Date, now?: number): string;
export declare const dateTime: (time: string | number | Date, options?: Intl.DateTimeFormatOptions) => string;
export declare function useDebounced<T>(value: T, ms?: number): T;
/** The time, and a new drawing every so often. */
export declare function useNow(everyMs?: number): number;
/** A text in the reader's language. Both stand where they are used, so that neither can be forgotten. */
export declare const t: (en: string, zh: string) => string;
export declare function Markdown({ text }: {
  text: string;
}): ReactNode;
interface MenuItem {
  label: string;
  icon: IconName;
  danger?: boolean;
  run(): void;
}
export declare function Menu({ label, items }: {
  label: string;
  items: (MenuItem | false)[];
}): ReactNode;
export declare function Callout({ tone, action, children }: {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode;
export declare function Empty({ icon, tone, title, action, children }: {
  icon: IconName;
  tone?: Tone;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode;
export declare const Failed: ({ error, retry }: {
  error: string;
  retry(): void;
}) => ReactNode;
export declare const Loading: () => ReactNode;
/** A warning or a failure stays until it is dismissed. */
export declare function toast(text: string, tone?: Tone): void;
/** What a call would do, as labels and values. Characters that would hide or reorder text are shown. */
export declare const ApprovalPlan: ({ rows }: {
  rows: [label: string, value: ReactNode][];
}) => ReactNode;
/** One of the module's long tasks, in the reader's language. */
interface Run {
  id: string;
  label: string;
  state: "running" | "needs-login" | "stopped" | "ok" | "failed";
  /** Its latest step or, once it has ended, its outcome. */
  detail?: string;
  stoppable: boolean;
  /** The session that started it. Absent when the user did. */
  owner?: string;
  startedAt: number;
  endedAt?: number;
}
/** What a tool returned: its text, and its `structured`. */
interface Answer<T = unknown> {
  text: string;
  data: T;
}
type Arguments = Record<string, unknown>;
interface DialogProps {
  title: string;
  /** The dialog closes when it has run, unless it gives `false`. Its failure stays in the dialog. */
  action?: {
    label: string;
    danger?: boolean;
    disabled?: boolean;
    run(): Promise<unknown>;
  };
  onClose(): void;
  children: ReactNode;
}
/** It is open for as long as it is drawn. A call that is made from it is confirmed in it, and keeps it open unless it succeeds. */
export declare function Dialog({ action, children, ...rest }: DialogProps): ReactNode;
/** Calls one of the module's tools, which may only read. It runs again after the module's calls, tasks and `refresh()`. */
export declare function useQuery<T = unknown>(tool: string, args?: Arguments): Partial<Answer<T>> & {
  error?: string;
  loading: boolean;
  reload(): void;
};
/** `run` calls the tool as the user, with ama's confirm bar for a write. It gives undefined if that is cancelled or fails. */
export declare function useCall<T = unknown>(tool: string): {
  run(args?: Arguments): Promise<Answer<T> | undefined>;
  busy: boolean;
};
/** The live runs and the last few that have ended, newest first. `stopping` and `stopFailed` are of the latest stop only. */
export declare function useLongTask(): {
  runs: Run[];
  stop(id: string): void;
  stopping?: string;
  stopFailed?: {
    id: string;
    message: string;
  };
};
interface Stop {
  onStop(): void;
  busy?: boolean;
  /** Why the stop failed. */
  failed?: string | false;
  label?: string;
  /** What the button says after the first press. */
  askLabel?: string;
}
/** It has a stop button only with `stop`, and only while the run can be stopped. That takes two presses. */
export declare function LongTaskRow({ run, stop }: {
  run: Run;
  stop?: Stop;
}): ReactNode;
export { type Answer, type IconName, type Run, type Tone, formatTokens as compact };