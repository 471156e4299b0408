import { type Env, realPath, resolvePath } from "../system/paths.ts";

export const PERMISSION_CLASSES = ["read", "write", "execute"] as const;
export type PermissionClass = (typeof PERMISSION_CLASSES)[number];

/** Stands, in a command's words, for text that is known only when the command runs. */
export const UNKNOWN = "\0";

/** What one call reads, writes, runs and contacts, as its tool states it. */
export interface Effects {
  /** In place of the tool's class. */
  permission?: PermissionClass;
  /** `needed` asks although the class is `read`. `given` skips the mode's question, and no other. */
  consent?: "needed" | "given";
  /** With it, `full-auto` asks too, and only an allow rule whose pattern holds this name lifts the question. */
  guarded?: string;
  /** What the call would do, in a sentence. */
  reason?: string;
  /** What a rule's pattern is matched against. By default, the host or else the input as JSON. */
  subject?: string;
  /** With its port, unless that is the usual one. A rule that names no port covers every port. */
  host?: string;
  /** Paths, which path rules are held against. */
  reads?: string[];
  writes?: string[];
  /** Folders, or files, that it looks through. */
  searches?: string[];
  /** Those paths are all that it touches, so it is judged by them alone. */
  onlyFiles?: boolean;
  /** The shell command that it runs. It is judged by what that would do. */
  command?: string;
  /** The tool whose work it does, and whose rules and hooks cover it too. */
  actsAs?: "edit" | "bash";
  /** It leaves something running. */
  lingers?: boolean;
  /** Refuses the call in every mode, with this reason. */
  blocked?: string;
}

export interface JudgedCall {
  toolName: string;
  permission: PermissionClass;
  input: unknown;
  effects?: Effects;
  /** What the PreToolUse hooks said, short of denying it. */
  hook?: { decision: "allow" | "ask"; reason?: string };
}

interface BaseNeed {
  /** A guess, which deny and ask rules are held against and which by itself needs no consent. */
  guessed?: boolean;
  /** Why it asks in every mode but `bypass`, whatever rule or hook allows it. */
  danger?: string;
}

export interface CommandNeed extends BaseNeed {
  kind: "command";
  /** The program and its arguments, unquoted and expanded. */
  words: string[];
  /** The settings before it that may change what it does, each as `NAME=value`. */
  settings: string[];
  /** As it was written. */
  shown: string;
  /** Why it needs consent. Undefined when it only reads, or only starts a command that is judged by itself. */
  effect?: string;
  /** Why it cannot be undone. `full-auto` asks, unless a rule or a hook allows it. */
  loss?: string;
  /** How it changes what the model may do. `full-auto` asks, unless a rule names it. */
  widensRights?: string;
  /** Another agent would not take its own rules' word for this command. */
  doubted?: boolean;
}

/** A git command that prints files which only git can name. */
export interface GitView {
  folder: string;
  /** Arguments with which git prints their names. Without them, it may print any tracked file. */
  listing?: string[];
  /** The listing names each file of which anything is printed, and tells nothing of their content. */
  exact?: boolean;
  /** Object ids, any of which may be a file's content. */
  objects?: string[];
  /** It prints content only for such an object. */
  objectsOnly?: boolean;
  pathspecs: string[];
  /** An earlier command may have added files. */
  untracked?: boolean;
}

export interface FileNeed extends BaseNeed {
  kind: "read" | "write";
  /** With links resolved. Undefined when it is known only when the command runs. */
  path: string | undefined;
  /** The absolute path before links were resolved. */
  given?: string;
  /** The tool, or the part of the command, that needs it. */
  shown: string;
  /** The command that it is an operand of. A rule that allows the command allows this too. */
  operandOf?: CommandNeed;
  /** It was met inside a folder that the command searches. */
  searched?: boolean;
  /** Only names and sizes are looked at. */
  namesOnly?: boolean;
  /** A program takes it in, as `source` does, and need not print it. The command's allow rule covers even a secret. */
  loaded?: boolean;
  /** Its name only stands among the words of a program that is not understood. */
  mentioned?: boolean;
  /** Set on a need that stands for whatever git would print, and on each file that was found to be among that. */
  view?: GitView;
}

export interface ToolNeed extends BaseNeed {
  kind: "tool";
  permission: PermissionClass;
  subject?: string;
  shown: string;
}

/** One thing that a call would do. A call is allowed when all of them are. */
export type Need = CommandNeed | FileNeed | ToolNeed;

export const isFileNeed = (need: Need): need is FileNeed => need.kind === "read" || need.kind === "write";

/** What a call needs, apart from its command. */
export function toolNeeds({ toolName, permission, effects = {} }: JudgedCall, cwd: string, env: Env): Need[] {
  const { reads = [], searches = [], writes = [], onlyFiles, command, subject, host } = effects;
  const file = (kind: FileNeed["kind"], path: string): FileNeed => {
    const given = resolvePath(cwd, path, env);
    return { kind, path: realPath(given), given, shown: toolName };
  };
  const files = [
    ...[...reads, ...searches].map((path) => file("read", path)),
    ...writes.map((path) => file("write", path)),
  ];
  if ((onlyFiles && files.length) || command !== undefined) return files;
  return [
    { kind: "tool", permission: effects.permission ?? permission, subject: subject ?? host, shown: toolName },
    ...files,
  ];
}

/** The call that would read a file, and the one that would run a command, for asking what the policy says of them. */
export const readingOf = (path: string): JudgedCall => ({
  toolName: "read",
  permission: "read",
  input: { path },
  effects: { reads: [path], onlyFiles: true },
});
export const runningOf = (command: string): JudgedCall => ({
  toolName: "bash",
  permission: "execute",
  input: { command },
  effects: { command },
});
