import { type Env, realPath } from "../system/paths.ts";
import type { PermissionMode } from "./modes.ts";
import { type JudgedCall, type Need, shellCommandOf, toolNeeds } from "./needs.ts";
import type { PathMatcher } from "./path-match.ts";
import { FILE_TOOLS, parseRule, type Rule } from "./rules.ts";
import type { Question, Verdict } from "./verdict.ts";

export interface PermissionsOptions {
  mode: PermissionMode;
  cwd: string;
  env: Env;
  addedDirs?: readonly string[];
  rules?: readonly Rule[];
  planFile?: string;
  /** ama's configuration and data folders. */
  ownDirs?: readonly string[];
  /** Keeps rules for later sessions, and gives the file that they are in. */
  save?(rules: string[]): Promise<string>;
}

/** Where a call is made. A subagent's `cwd` may be a worktree, which is then workspace too, and anchors rules. */
export interface Site {
  cwd: string;
  readable?: readonly string[];
  /** For a caller that knows that no file changes: folders are then searched once. */
  memo?: Map<string, unknown>;
}

/** The OS sandbox. The verdict and the `bash` tool read this one field, so they cannot disagree about it. */
export interface Confinement {
  /** False when only the project asked for it: a project must not be able to silence a question. */
  liftsQuestions: boolean;
  /** Runs `start` with the command line and the environment that confine a command, and adds what it should report. */
  run<T>(
    command: { argv: string[]; env: Env; cwd: string },
    start: (argv: string[], env: Env) => Promise<T>,
  ): Promise<{ result: T; report?: string }>;
}

export const SESSION_SOURCE = "this session";

const keyOf = ({ toolName, input }: JudgedCall): string => JSON.stringify([toolName, input]);
const isPathRule = ({ tool, pattern }: Rule): boolean => pattern !== undefined && FILE_TOOLS.includes(tool);
const restrictsReading = ({ tool, action }: Rule): boolean => tool === "read" && action !== "allow";

/** The policy that a session and its subagents are under, with what the user has granted along the way. */
export class Permissions {
  mode: PermissionMode;
  rules: readonly Rule[];
  confinement: Confinement | undefined;
  readonly roots: readonly string[];
  /** The one file that plan mode may write. Undefined when there is no data folder. */
  readonly planFile: string | undefined;
  readonly #options: PermissionsOptions;
  readonly #granted = new Set<string>();
  readonly #matchers = new Map<string, PathMatcher>();
  #resolved: { own: string[]; planFile?: string } | undefined;
  #verdict: typeof import("./verdict.ts") | undefined;
  #shell: typeof import("./shell/analyze.ts") | undefined;
  #paths: typeof import("./path-match.ts") | undefined;

  constructor(options: PermissionsOptions) {
    this.#options = options;
    this.mode = options.mode;
    this.rules = options.rules ?? [];
    this.planFile = options.planFile;
    this.roots = [options.cwd, ...(options.addedDirs ?? [])].map((folder) => realPath(folder));
  }

  async judge(call: JudgedCall, site: Site): Promise<Verdict> {
    const isShell = shellCommandOf(call) !== undefined;
    const unrestricted = this.mode === "bypass" || (this.mode === "full-auto" && !isShell && !call.hook);
    if (unrestricted && !call.declared && this.rules.every(({ action }) => action === "allow")) {
      return { verdict: "allow", reason: `${this.mode} mode` };
    }
    await this.load({ shell: isShell, paths: this.rules.some(({ pattern, tool }) => pattern && tool !== "bash") });
    return this.judgeNow(call, site);
  }

  /** Loads the shell parser and the path matcher. After it, `judgeNow` may be used for any call. */
  async load(parts = { shell: true, paths: true }): Promise<void> {
    this.#verdict ??= await import("./verdict.ts");
    if (parts.shell) this.#shell ??= await import("./shell/analyze.ts");
    if (parts.paths) this.#paths ??= await import("./path-match.ts");
  }

  judgeNow(call: JudgedCall, site: Site): Verdict {
    if (!this.#verdict) throw new Error("Permissions.load() has not been called.");
    const { ownDirs = [], planFile } = this.#options;
    this.#resolved ??= { own: ownDirs.map((folder) => realPath(folder)), planFile: planFile && realPath(planFile) };
    const verdict = this.#verdict.judge(call, this.#needsOf(call, site), {
      mode: this.mode,
      rules: this.rules,
      matchesPath: (rule, path) => this.#matcher(rule, site.cwd)(path),
      cwd: site.cwd,
      roots: this.#rootsAt(site.cwd),
      readable: this.mode === "full-auto" ? [] : (site.readable ?? []).map((folder) => realPath(folder)),
      sandboxed: this.confinement?.liftsQuestions ?? false,
      ...this.#resolved,
    });
    const granted = verdict.verdict === "ask" && verdict.cause !== "dangerous" && this.#granted.has(keyOf(call));
    return granted ? { verdict: "allow", reason: "it was allowed for this session" } : verdict;
  }

  /** Whether a call can be told beforehand to change nothing, as `git log | head` can. */
  async onlyReads(call: JudgedCall, site: Site): Promise<boolean> {
    const shell = shellCommandOf(call) !== undefined;
    await this.load({ shell, paths: shell && this.rules.some(isPathRule) });
    return this.#needsOf(call, site, true).every((need) =>
      need.kind === "command" ? !need.effect : need.kind === "tool" ? need.permission === "read" : need.kind === "read",
    );
  }

  /** Which files a search of `folder` must leave out. Undefined when there can be none. */
  async hiddenFrom(folder: string, cwd: string): Promise<PathMatcher | undefined> {
    const rules = this.rules.filter(
      (rule) => restrictsReading(rule) && (rule.action === "deny" || this.mode !== "bypass"),
    );
    if (!rules.length) return undefined;
    await this.load({ shell: false, paths: true });
    // An ask rule that covers the folder itself has been answered.
    const matchers = rules.map((rule) => this.#matcher(rule, cwd)).filter((matches) => !matches(folder));
    return (path) => matchers.some((matches) => matches(path));
  }

  /** Stops asking about calls like this one: until the session ends, or in this workspace from now on. */
  async grant(call: JudgedCall, { rules, cause }: Question, scope: "session" | "always"): Promise<void> {
    if (!rules.length && cause !== "dangerous") this.#granted.add(keyOf(call));
    const { save } = this.#options;
    let source = SESSION_SOURCE;
    try {
      if (scope === "always" && rules.length && save) source = await save(rules);
    } finally {
      this.rules = [...this.rules, ...rules.map((rule) => parseRule(rule, "allow", source))];
    }
  }

  #rootsAt(cwd: string): readonly string[] {
    return this.roots.includes(cwd) ? this.roots : [cwd, ...this.roots];
  }

  #matcher(rule: Rule, cwd: string): PathMatcher {
    const key = `${rule.action}\0${rule.pattern}\0${cwd}`;
    let matcher = this.#matchers.get(key);
    if (!matcher) {
      if (!this.#paths) throw new Error("Permissions.load() has not been called.");
      const anchors = rule.action === "allow" ? [cwd, ...this.roots.slice(0, 1)] : this.#rootsAt(cwd);
      matcher = this.#paths.pathMatcher(rule, anchors, this.#options.env);
      this.#matchers.set(key, matcher);
    }
    return matcher;
  }

  #needsOf(call: JudgedCall, { cwd, memo }: Site, everyFile = false): Need[] {
    const { env } = this.#options;
    const command = shellCommandOf(call);
    if (command === undefined) return toolNeeds(call, cwd, env);
    if (!this.#shell) throw new Error("Permissions.load() has not been called.");
    const guards = this.rules
      .filter((rule) => restrictsReading(rule) && isPathRule(rule))
      .map((rule) => this.#matcher(rule, cwd));
    const asksAboutFiles = everyFile || (this.mode !== "full-auto" && this.mode !== "bypass");
    return this.#shell.shellNeeds(command, {
      cwd,
      env,
      memo,
      roots: this.#rootsAt(cwd),
      own: this.#resolved?.own ?? [],
      tracksFiles:
        asksAboutFiles || this.rules.some(({ tool, action }) => action !== "allow" && FILE_TOOLS.includes(tool)),
      isGuarded: guards.length ? (path) => guards.some((matches) => matches(path)) : undefined,
    });
  }
}
