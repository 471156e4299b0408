import { existsSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import type { PermissionMode } from "../protocol/modes.ts";
import { type Env, homeDir, isInside, realPath, repositoryRoot } from "../system/paths.ts";
import { ProcessRunner } from "../system/processes/process.ts";
import type { GitFiles } from "./git-files.ts";
import { type FileNeed, type GitView, isFileNeed, type JudgedCall, type Need, readingOf, toolNeeds } from "./needs.ts";
import type { PathMatcher } from "./path-match.ts";
import { FILE_TOOLS, parseRule, type Rule } from "./rules.ts";
import { Secrets } from "./secrets.ts";
import type { AskVerdict, Verdict } from "./verdict.ts";

/** What another agent asks about, beyond its rules, where ama would not. */
export interface Caution {
  /** Marks the commands of a line that it would not run unasked, or would not trust its rules with, and those that it takes for edits. */
  review(
    line: string,
    needs: readonly Need[],
    site: { cwd: string; roots: readonly string[]; mode: PermissionMode },
  ): void;
  sensitiveName(parts: readonly string[]): string | undefined;
}

export interface PermissionsOptions {
  mode: PermissionMode;
  loadCaution?(): Promise<Caution>;
  /** The file that rules out the modes in which commands run unasked. */
  askingRequiredBy?: string;
  cwd: string;
  /** When `cwd` is in a worktree: the folder that it stands for. Rules that restrict hold in both. */
  origin?: string;
  env: Env;
  addedDirs?: readonly string[];
  rules?: readonly Rule[];
  planFile?: string;
  /** ama's configuration and data folders. */
  ownDirs?: readonly string[];
  /** The files in which ama keeps keys and tokens. */
  keyFiles?: readonly string[];
  /** Files that say what may run, and that may lie outside `ownDirs`. */
  settingsFiles?: readonly string[];
  /** Whether snapshots of the workspace are taken. */
  rewindable?: boolean;
  /** Keeps rules for later sessions, and gives the file that they are in. */
  save?(rules: string[]): Promise<string>;
}

/** Where a call is made. A subagent's `cwd` may be a worktree, which is then workspace too, and anchors rules. */
export interface Site {
  cwd: string;
  readable?: readonly string[];
  /** For a caller that knows that no file changes: folders are then searched once. */
  memo?: Map<string, unknown>;
  /** For asking git which files a command would print. */
  processes?: ProcessRunner;
}

/** The OS sandbox. The verdict and the `bash` tool read this one field, so they cannot disagree about it. */
export interface Confinement {
  /** False when only the project asked for it: a project must not be able to silence a question. */
  liftsQuestions: boolean;
  /** The folders besides the workspace that commands can change. */
  writable: readonly string[];
  /** Runs `start` with the command line and the environment that confine a command, and adds what it should report. */
  run<T>(
    command: { argv: string[]; env: Env; cwd: string },
    start: (argv: string[], env: Env) => Promise<T>,
  ): Promise<{ result: T; report?: string }>;
}

export const SESSION_SOURCE = "this session";

const keyOf = ({ toolName, input }: JudgedCall): string => Bun.SHA256.hash(JSON.stringify([toolName, input]), "hex");

/** What "do not ask again" allows: the question's rules or, without any, this very call. */
export const grantFor = (call: JudgedCall, { rules, cause }: AskVerdict): { rules: string[]; call?: string } => ({
  rules,
  call: !rules.length && cause !== "dangerous" ? keyOf(call) : undefined,
});

const isPathRule = ({ tool, pattern }: Rule): boolean => pattern !== undefined && FILE_TOOLS.includes(tool);
const restrictsReading = ({ tool, action }: Rule): boolean => tool === "read" && action !== "allow";

/** The policy that a session and its subagents are under, with what the user has granted along the way. */
export class Permissions {
  rules: readonly Rule[];
  confinement: Confinement | undefined;
  rewindable: boolean;
  /** The scripts of the hooks that check calls. Changing one is changing the rules. */
  guardScripts: readonly string[] = [];
  roots: readonly string[];
  /** The one file that plan mode may write. Undefined when there is no data folder. */
  readonly planFile: string | undefined;
  readonly #options: PermissionsOptions;
  readonly #granted = new Set<string>();
  readonly #matchers = new Map<string, PathMatcher>();
  #resolved:
    | { own: string[]; worktree?: string; settings: string[]; secrets: Secrets; home?: string; planFile?: string }
    | undefined;
  #mode: PermissionMode = "default";
  #caution: Caution | undefined;
  #verdict: typeof import("./verdict.ts") | undefined;
  #shell: typeof import("./shell/analyze.ts") | undefined;
  #paths: typeof import("./path-match.ts") | undefined;

  constructor(options: PermissionsOptions) {
    this.#options = options;
    this.mode = options.mode;
    this.rules = options.rules ?? [];
    this.planFile = options.planFile;
    this.rewindable = options.rewindable ?? false;
    this.roots = [options.cwd, ...(options.addedDirs ?? [])].map((folder) => realPath(folder));
  }

  get mode(): PermissionMode {
    return this.#mode;
  }

  set mode(mode: PermissionMode) {
    this.#mode = this.whyNot(mode) ? "default" : mode;
  }

  /** Why a mode cannot be had. */
  whyNot(mode: PermissionMode): string | undefined {
    const file = mode === "bypass" || mode === "full-auto" ? this.#options.askingRequiredBy : undefined;
    return file && `${file} sets disableBypassPermissionsMode, which rules out ${mode} mode.`;
  }

  addRoot(folder: string): void {
    this.roots = [...this.roots, realPath(folder)];
    // Rules that restrict start at each root.
    this.#matchers.clear();
  }

  async judge(call: JudgedCall, site: Site): Promise<Verdict> {
    const isShell = call.effects?.command !== undefined;
    const { blocked, permission = call.permission, consent, writes } = call.effects ?? {};
    const onlyReads = !isShell && !call.hook && permission === "read" && consent !== "needed" && !writes;
    const unrestricted = this.mode === "bypass" || (this.mode === "full-auto" && onlyReads);
    if (unrestricted && blocked === undefined && this.rules.every(({ action }) => action === "allow")) {
      return { verdict: "allow", reason: `${this.mode} mode` };
    }
    await this.load({ shell: isShell, paths: this.rules.some(({ pattern, tool }) => pattern && tool !== "bash") });
    const needs = this.#needsOf(call, site);
    const hasViews = needs.some((need) => isFileNeed(need) && need.view);
    return this.#judged(call, site, hasViews ? await this.#withGitsAnswers(needs, site) : needs);
  }

  /** Loads the shell parser and the path matcher. After it, `judgeNow` may be used for any call. */
  async load(parts = { shell: true, paths: true }): Promise<void> {
    this.#verdict ??= await import("./verdict.ts");
    this.#caution ??= await this.#options.loadCaution?.();
    if (parts.shell) this.#shell ??= await import("./shell/analyze.ts");
    if (parts.paths) this.#paths ??= await import("./path-match.ts");
  }

  /** Without asking git: a command that prints files which only git can name may then fall under any `read` rule. */
  judgeNow(call: JudgedCall, site: Site): Verdict {
    return this.#judged(call, site, this.#needsOf(call, site));
  }

  #judged(call: JudgedCall, site: Site, needs: readonly Need[]): Verdict {
    if (!this.#verdict) throw new Error("Permissions.load() has not been called.");
    const places = this.#places;
    const verdict = this.#verdict.judge(call, needs, {
      ...places,
      settings: [...places.settings, ...this.guardScripts],
      sensitiveName: this.#caution?.sensitiveName,
      mode: this.mode,
      rules: this.rules,
      matchesPath: (rule, path) => this.#matcher(rule, site.cwd)(path),
      cwd: site.cwd,
      roots: this.#rootsAt(site.cwd),
      readable: this.mode === "full-auto" ? [] : (site.readable ?? []).map((folder) => realPath(folder)),
      sandboxed: (this.confinement?.liftsQuestions ?? false) && !this.credentialsInWorkspace(),
    });
    const granted = verdict.verdict === "ask" && verdict.cause !== "dangerous" && this.#granted.has(keyOf(call));
    return granted ? { verdict: "allow", reason: "it was allowed for this session" } : verdict;
  }

  /** Whether any of these rules, which need not be in force, covers a call or may once it runs. */
  async mayFallUnder(rules: readonly Rule[], call: JudgedCall, cwd: string): Promise<boolean> {
    const [{ restricts }] = await Promise.all([import("./rule-match.ts"), this.load()]);
    const matchesPath = (rule: Rule, path: string): boolean => this.#matcher(rule, cwd)(path);
    return this.#needsOf(call, { cwd }, true).some((need) =>
      rules.some((rule) => restricts(rule, need, call, matchesPath) !== "no"),
    );
  }

  /** Whether a call can be told beforehand to change nothing, as `git log | head` can. */
  async onlyReads(call: JudgedCall, site: Site): Promise<boolean> {
    const shell = call.effects?.command !== undefined;
    await this.load({ shell, paths: shell && this.rules.some(isPathRule) });
    return this.#needsOf(call, site, true).every((need) =>
      need.kind === "command" ? !need.effect : need.kind === "tool" ? need.permission === "read" : need.kind === "read",
    );
  }

  /**
   * Which files a tool's search of `folder` must leave out: those that `read` rules or its own restrict, and secrets
   * and ama's own files where it shows content. A secret stays in if `glob` names it and it may be read.
   */
  async hiddenFrom(
    folder: string,
    cwd: string,
    search: { toolName: string; namesOnly?: boolean; glob?: string },
  ): Promise<{ hides: PathMatcher; byRule: boolean }> {
    const { toolName, namesOnly, glob = "" } = search;
    const rules = this.rules.filter(
      ({ tool, action }) =>
        (tool === "read" || tool === toolName) &&
        (action === "deny" || (action === "ask" && this.mode !== "bypass" && (tool === toolName || !namesOnly))),
    );
    await this.load({ shell: false, paths: this.rules.some(isPathRule) || rules.length > 0 });
    // A question about the folder itself has been answered.
    const matchers = rules.map((rule) => this.#matcher(rule, cwd)).filter((matches) => !matches(folder));
    const { secrets, own } = this.#places;
    const closed = own.filter((each) => !isInside(each, folder));
    const isSecret = (path: string): boolean => {
      const name = secrets.placeOf(folder) ? undefined : secrets.nameOf(path);
      if (!name) return closed.some((each) => isInside(each, path));
      const read = readingOf(path);
      return !glob.toLowerCase().includes(name) || this.judgeNow(read, { cwd }).verdict !== "allow";
    };
    return {
      hides: (path) => matchers.some((matches) => matches(path)) || (!namesOnly && isSecret(path)),
      byRule: rules.length > 0,
    };
  }

  /** The credentials on this machine that no allow rule opens. */
  async closedCredentials(cwd: string): Promise<string[]> {
    const { secrets } = this.#places;
    await this.load({ shell: false, paths: this.rules.some(isPathRule) });
    const opening = this.rules.filter(({ action, tool }) => action === "allow" && tool === "read");
    return secrets.places.filter((place) => {
      const named = opening.filter(({ pattern }) => pattern?.toLowerCase().includes(secrets.placeOf(place) ?? ""));
      return existsSync(place) && !named.some((rule) => this.#matcher(rule, cwd)(place));
    });
  }

  /** A place for credentials that lies in the workspace, where the sandbox cannot close it. */
  credentialsInWorkspace(): string | undefined {
    return this.#places.secrets.places.find(
      (place) => this.roots.some((root) => isInside(root, place)) && existsSync(place),
    );
  }

  /** Stops asking about calls like this one: until the session ends, or in this workspace from now on. */
  async grant({ rules, call }: ReturnType<typeof grantFor>, scope: "session" | "always"): Promise<void> {
    if (call) this.#granted.add(call);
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

  get #places() {
    const { env, ownDirs = [], keyFiles = [], settingsFiles = [], planFile } = this.#options;
    const home = homeDir(env);
    this.#resolved ??= {
      own: ownDirs.map((folder) => realPath(folder)),
      worktree: this.#options.origin && repositoryRoot(this.#options.cwd),
      settings: settingsFiles.map((file) => realPath(file)),
      secrets: new Secrets(env, keyFiles),
      home: home && realPath(home),
      planFile: planFile && realPath(planFile),
    };
    return this.#resolved;
  }

  #anchors({ action, folder, pattern = "" }: Rule, cwd: string): readonly string[] {
    const [workspace = cwd, ...added] = this.roots;
    if (action === "allow") return [cwd, workspace];
    const { origin = workspace } = this.#options;
    // A worktree has the same folder, as far above its own.
    if (folder) return [folder, ...[workspace, cwd].map((each) => resolve(each, relative(origin, folder))), ...added];
    const places = [...new Set([workspace, origin])];
    const repositories = this.#paths?.isBareName(pattern) ? places.flatMap((each) => repositoryRoot(each) ?? []) : [];
    return [...new Set([...this.#rootsAt(cwd), origin, ...repositories])];
  }

  #matcher(rule: Rule, cwd: string): PathMatcher {
    const key = `${rule.action}\0${rule.pattern}\0${rule.folder}\0${cwd}\0${rule.foreign && rule.source}`;
    let matcher = this.#matchers.get(key);
    if (!matcher) {
      if (!this.#paths) throw new Error("Permissions.load() has not been called.");
      const anchors = this.#anchors(rule, cwd);
      matcher = rule.foreign?.paths?.(anchors) ?? this.#paths.pathMatcher(rule, anchors, this.#options.env);
      this.#matchers.set(key, matcher);
    }
    return matcher;
  }

  /** Whether a rule restricts reading a file. Undefined when none can. */
  #guardAt(cwd: string): PathMatcher | undefined {
    const guards = this.rules
      .filter((rule) => restrictsReading(rule) && isPathRule(rule))
      .map((rule) => this.#matcher(rule, cwd));
    return guards.length ? (path) => guards.some((matches) => matches(path)) : undefined;
  }

  get #asksAboutReading(): boolean {
    return this.mode !== "full-auto" && this.mode !== "bypass";
  }

  /** The roots in which a deletion can be taken back. A subagent's worktree is a copy, and so counts. */
  #coverage(cwd: string): { saved: string[]; withoutSnapshots?: string } {
    const [workspace = cwd] = this.roots;
    const { home } = this.#places;
    const isTooWide = dirname(workspace) === workspace || (home !== undefined && isInside(workspace, home));
    const worktree = this.roots.includes(cwd) ? [] : [cwd];
    if (isTooWide) return { saved: worktree };
    return this.rewindable ? { saved: [workspace, ...worktree] } : { saved: worktree, withoutSnapshots: workspace };
  }

  #needsOf(call: JudgedCall, { cwd, memo }: Site, everyFile = false): Need[] {
    const { env } = this.#options;
    const command = call.effects?.command;
    if (command === undefined) return toolNeeds(call, cwd, env);
    if (!this.#shell) throw new Error("Permissions.load() has not been called.");
    const { own, secrets } = this.#places;
    const ofCommand = this.#shell.shellNeeds(command, {
      cwd,
      env,
      memo,
      roots: this.#rootsAt(cwd),
      ...this.#coverage(cwd),
      confinedTo: this.confinement?.writable,
      own,
      tracksReads:
        everyFile ||
        this.#asksAboutReading ||
        this.rules.some(({ tool, action }) => action !== "allow" && FILE_TOOLS.includes(tool)),
      isGuarded: this.#guardAt(cwd),
      secrets: this.#asksAboutReading && !everyFile ? secrets : undefined,
    });
    if (this.#asksAboutReading && !everyFile)
      this.#caution?.review(command, ofCommand, { cwd, roots: this.#rootsAt(cwd), mode: this.mode });
    return [...ofCommand, ...toolNeeds(call, cwd, env)];
  }

  /** The needs, with each that stands for what git would print replaced by the files of it that matter. */
  async #withGitsAnswers(needs: readonly Need[], { cwd, memo = new Map(), processes }: Site): Promise<Need[]> {
    const { filesInView } = await import("./git-files.ts");
    const runner = processes ?? new ProcessRunner();
    const isGuarded = this.#guardAt(cwd);
    // Git's answer is for the files as they are now, and another command of the line may change them first.
    const mayChange = needs.some((need) => need.kind === "write" || (need.kind === "command" && need.effect));
    const answer = async (need: FileNeed, view: GitView): Promise<FileNeed[]> => {
      const wide = Boolean(isGuarded) && (mayChange || !view.exact);
      const key = JSON.stringify([view, wide]);
      if (!memo.has(key)) memo.set(key, await filesInView(view, { processes: runner, env: this.#options.env, wide }));
      const { shown, tracked } = memo.get(key) as GitFiles;
      const secret = this.#asksAboutReading ? shown.filter((path) => this.#places.secrets.nameOf(path)) : [];
      const guarded = isGuarded ? [...shown, ...(tracked ?? [])].filter(isGuarded) : [];
      const files = [...new Set([...secret, ...guarded])].map((path) => ({ ...need, path }));
      return tracked ? files : [need, ...files];
    };
    try {
      const answered: Need[][] = [];
      for (const need of needs) answered.push(isFileNeed(need) && need.view ? await answer(need, need.view) : [need]);
      return answered.flat();
    } finally {
      if (!processes) await runner.dispose();
    }
  }
}
