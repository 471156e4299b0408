// What other agents' setups come to, in ama's terms. Each feature takes its own part.
import type { AgentConfig } from "../../agent/agent-call.ts";
import type { Caution } from "../../permissions/permissions.ts";
import type { Rule } from "../../permissions/rules.ts";
import { MODES_BY_STRICTNESS, type PermissionMode } from "../../protocol/modes.ts";
import type { Env } from "../../system/paths.ts";
import type { Config } from "../config-schema.ts";

/** One of Claude Code's hooks. */
export interface AdoptedHook {
  event: string;
  matcherText: string;
  matches(name: string): boolean;
  /** The rules of its `if`. */
  condition?: Rule[];
  /** Undefined for a guard that ama cannot run, whose calls ask instead. */
  command?: string;
  /** With them, `command` is a program and no shell is used. */
  args?: string[];
  timeoutMs: number;
  isAsync: boolean;
  /** It holds only inside the subagent of this name. */
  agent?: string;
  variables: Record<string, string>;
  file: string;
  ofProject: boolean;
}

/** A skill or a command, which are one thing to Claude Code. */
export interface AdoptedPrompt {
  name: string;
  description: string;
  argumentHint?: string;
  body: string;
  /** A skill's folder. */
  directory?: string;
  forModel: boolean;
  forUser: boolean;
  /** They hold for the run that it starts. */
  rules: Rule[];
  ofProject: boolean;
}

export type AdoptedAgent = AgentConfig & { name: string };

export interface AdoptedServer {
  name: string;
  /** Shaped as in .mcp.json, and not checked yet. */
  entry: unknown;
  file: string;
  ofProject: boolean;
  /** Its values hold no variables to fill in. */
  isLiteral?: boolean;
  takesTool?(name: string): boolean;
}

export interface InstructionStyle {
  userFiles: string[];
  /** Those of one folder that exist. */
  filesIn(folder: string): string[];
  /** Whether the folders above the repository count, and files have imports, comments and `paths`. */
  isClaudes: boolean;
  /** Whether a project's file may import from outside the project. */
  importsFromOutside: boolean;
  text?: string;
}

export interface Finding {
  file: string;
  item: string;
  /** Why it is not in force, or not as it is written. */
  why?: string;
  /** With `grave`, a restriction is at stake, and each start says so. `meant` is as the user has set it. */
  weight?: "grave" | "meant";
}

export const stricter = (a: PermissionMode | undefined, b: PermissionMode): PermissionMode =>
  a && MODES_BY_STRICTNESS.indexOf(a) < MODES_BY_STRICTNESS.indexOf(b) ? a : b;

export class Adopted {
  /** It lies under the user's own config.json. */
  config: Config = {};
  mode: PermissionMode | undefined;
  env: Record<string, string> = {};
  /** Each says whether commands are to be without a variable. */
  readonly hiddenVariables: ((name: string) => boolean)[] = [];
  readonly rules: Rule[] = [];
  readonly addedDirs: string[] = [];
  /** Files and folders that say what may run. */
  readonly guardedPaths: string[] = [];
  loadCaution: (() => Promise<Caution>) | undefined;
  askingRequiredBy: string | undefined;
  readonly hooks: AdoptedHook[] = [];
  /** Of two with one name, the earlier counts. So it does for agents and servers. */
  readonly prompts: AdoptedPrompt[] = [];
  readonly agents: (AdoptedAgent | { name: string; isNamed(name: string): boolean; refusal: string })[] = [];
  readonly servers: AdoptedServer[] = [];
  /** Each names the file that keeps a server off, if one does. */
  readonly serverBans: ((name: string, ofMcpJson: boolean) => string | undefined)[] = [];
  readonly instructions: InstructionStyle[] = [];
  readonly findings: Finding[] = [];

  inForce(file: string, item: string): void {
    this.findings.push({ file, item });
  }

  skipped(file: string, item: string, why: string): void {
    this.findings.push({ file, item, why });
  }

  leftOff(file: string, item: string, why: string): void {
    this.findings.push({ file, item, why, weight: "meant" });
  }

  /** For a restriction that cannot be kept as it is written. */
  unkept(file: string, item: string, why: string): void {
    this.findings.push({ file, item, why, weight: "grave" });
  }
}

/** Where a setup is read from. */
export interface Site {
  cwd: string;
  env: Env;
  /** Undefined when none of the user's files are read. */
  home: string | undefined;
  /** The project's folders, from the repository's root down to `cwd`. */
  folders: string[];
}

/** A setup whose files have been found, and that waits to hear whether the project is trusted. */
export interface Reading {
  needsTrust: string[];
  adoptInto(adopted: Adopted, trusted: boolean): Promise<void>;
}

export const UNTRUSTED = "this folder is not trusted";

export const textsIn = (value: unknown): string[] => [value ?? []].flat().filter((each) => typeof each === "string");
