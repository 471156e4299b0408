import { existsSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import type { ToolUse } from "../../agent/hook-events.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import { errorResult, type ToolContext, type ToolResult } from "../../agent/tool.ts";
import { readingOf } from "../../permissions/needs.ts";
import { untilAborted, within } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import { namesIn } from "../../system/files.ts";
import { displayPath, type Env, isInside, realPath, resolvePath } from "../../system/paths.ts";
import { count, oneLine } from "../../system/text.ts";
import { notFound, targetOf } from "../../tools/file-access.ts";
import { runRipgrep } from "../../tools/search.ts";
import type { ConversationContext } from "../feature.ts";
import { checkEdit, type EditCheck, type EditedSource } from "./check-edit.ts";
import { lookUp, positionOf } from "./look-up.ts";
import type { Lookup } from "./lookup-schema.ts";
import { LOCK_FILES, PROJECT_FILES, Project, sourceAt } from "./project.ts";
import type { LanguageServer } from "./server.ts";
import { chooseServers, extensionOf, type LspSetting, type ServerChoice } from "./servers.ts";

/** Within two seconds, with all else that a call takes. */
const EDIT_WAIT_MS = 1750;
const LISTING_TIMEOUT_MS = 10_000;
const MAX_LISTED_FILES = 20_000;
const MAX_EDITED_FILES = 20;
const MAX_RELATED_FILES = 15;
const MAX_SHOWN_ERRORS = 20;
/** Files that are imported by their folder's name. */
const NAMED_BY_FOLDER = /^(?:index\.\w+|__init__\.py|mod\.rs|.*\.go)$/;
const UNTRUSTED = "language servers run a folder's code, and this one is not trusted";

/** A session's use of its workspace's language servers. */
export class LanguageService {
  readonly #conversation: ConversationContext;
  readonly #session: PluginSession;
  readonly #setting: LspSetting;
  /** For each edit that is running, its files' text before it. */
  readonly #before = new Map<string, Map<string, string | undefined>>();
  /** The servers that are of no use once this session has ended. */
  readonly #own = new Set<Project>();
  #choices: ServerChoice[];

  constructor(conversation: ConversationContext, session: PluginSession, setting: LspSetting) {
    this.#conversation = conversation;
    this.#session = session;
    this.#setting = setting;
    this.#choices = chooseServers(setting, session.cwd, session.services.commandEnv);
  }

  /** A file that is read may soon be edited, so its server starts while the model thinks. */
  before({ toolCallId, effects: { reads = [], writes } }: ToolUse): void {
    const { cwd, services } = this.#session;
    const paths = (writes ?? reads).map((path) => realPath(resolvePath(cwd, path, services.env)));
    const sources = paths.filter((path) => this.#choiceFor(path));
    if (writes) this.#before.set(toolCallId, new Map(sources.map((path) => [path, sourceAt(path)])));
    for (const path of writes ? [] : sources) {
      const warm = async (server: LanguageServer): Promise<void> => {
        server.sync(path, sourceAt(path));
        // A server may check a file only when it is asked to.
        if (server.openPaths.includes(path)) server.errorsIn(path).catch(() => {});
      };
      this.#use(this.#choiceFor(path) as ServerChoice, warm).catch(() => {});
    }
  }

  forget(toolCallId: string): void {
    this.#before.delete(toolCallId);
  }

  /** What the model should know of the errors that a call has caused. */
  async afterEdit(toolCallId: string): Promise<string | undefined> {
    const edited = [...(this.#before.get(toolCallId) ?? [])]
      .map(([path, before]) => ({ path, before, after: sourceAt(path) }))
      .filter(({ path, before, after }) => before !== after || (after === undefined && existsSync(path)));
    const reports = [...Map.groupBy(edited, ({ path }) => this.#choiceFor(path)?.name)].map(async ([name, files]) => {
      const choice = this.#choices.find((each) => each.name === name) as ServerChoice;
      const checking = this.#check(choice, files);
      const signal = this.#session.run?.signal ?? AbortSignal.any([]);
      try {
        const check = await within(EDIT_WAIT_MS, untilAborted(checking, signal));
        if (check) return this.#describe(check);
        checking.then(
          (late) => this.#tellLate(late, files),
          () => {},
        );
        return `Diagnostics: unknown, since the ${name} server has not answered yet.`;
      } catch (error) {
        return `Diagnostics: unknown, since ${messageOf(error)}.`;
      }
    });
    return (await Promise.all(reports)).join("\n") || undefined;
  }

  async lookUp(lookup: Lookup, ctx: ToolContext): Promise<ToolResult> {
    const target = targetOf(lookup.path, ctx);
    const [choice, text] = [this.#choiceFor(target.path), sourceAt(target.path)];
    if (!existsSync(target.path)) throw notFound(target);
    if (!choice || text === undefined) return errorResult(`No language server takes ${target.shown}. Use grep.`);
    if (lookup.action !== "symbols" && lookup.action !== "errors") positionOf(text, lookup);
    const sight = { of: (path: string) => this.#verdictOn(path), shown: (path: string) => displayPath(ctx.cwd, path) };
    try {
      const rows = await untilAborted(
        this.#use(choice, (server) => lookUp(server, lookup, target.path, text, sight)),
        ctx.signal,
      );
      ctx.signal.throwIfAborted();
      return { content: rows?.join("\n") || "The server found none." };
    } catch (error) {
      throw new Error(`The answer is unknown, since ${messageOf(error)}. Use grep.`);
    }
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.#own].map((project) => project.stop()));
  }

  #choiceFor(path: string): ServerChoice | undefined {
    const { cwd } = this.#session;
    return isInside(cwd, path)
      ? this.#choices.find(({ extensions }) => extensions.includes(extensionOf(path)))
      : undefined;
  }

  async #verdictOn(path: string): Promise<"allow" | "ask" | "deny"> {
    return (await this.#session.permissions.judge(readingOf(path), { cwd: this.#session.cwd })).verdict;
  }

  async #files(args: string[], globs: string[], limit: number): Promise<string[]> {
    const { cwd, services } = this.#session;
    const found: string[] = [];
    const search = {
      args: [
        ...args,
        "--null",
        ...globs.map((glob) => `--type-add=source:${glob}`),
        "--type=source",
        "--glob=!node_modules",
      ],
      root: { folder: cwd, operand: ".", shown: String },
      separator: "\0",
      signal: AbortSignal.timeout(LISTING_TIMEOUT_MS),
    };
    await runRipgrep(services, search, (printed) => found.push(join(cwd, printed)) < limit);
    return found;
  }

  /** The files that may use these: those that name them and, in Go, those beside them. */
  async #related({ extensions }: ServerChoice, edited: string[]): Promise<string[]> {
    const names = edited.map((path) =>
      NAMED_BY_FOLDER.test(basename(path)) ? basename(dirname(path)) : parse(path).name,
    );
    const imports = names.flatMap((name) => [
      "-e",
      `(?:import|from|require|include|use|mod|^\\s*(?:\\w+ )?").*\\b${name.replace(/\W/g, ".")}\\b`,
    ]);
    const naming = await this.#files(
      ["--files-with-matches", ...imports],
      extensions.map((each) => `*${each}`),
      MAX_LISTED_FILES,
    );
    const packages = edited.flatMap((path) => (extensionOf(path) === ".go" ? dirname(path) : []));
    const beside = packages.flatMap((folder) =>
      namesIn(folder).flatMap((name) => (name.endsWith(".go") ? join(folder, name) : [])),
    );
    const isRead = (path: string): number => Number(this.#session.readFiles.has(path));
    return [...new Set([...beside, ...naming.sort()]).difference(new Set(edited))].sort(
      (a, b) => isRead(b) - isRead(a),
    );
  }

  async #check(choice: ServerChoice, edited: EditedSource[]): Promise<EditCheck> {
    const deadline = performance.now() + EDIT_WAIT_MS;
    const paths = edited.map(({ path }) => path);
    if (paths.length > MAX_EDITED_FILES) throw new Error(`more than ${MAX_EDITED_FILES} files have changed`);
    if (edited.some(({ path, after }) => after === undefined && existsSync(path)))
      throw new Error("the file is too large");
    // An error's message quotes the file.
    const mayRead = async (path: string): Promise<boolean> => (await this.#verdictOn(path)) === "allow";
    for (const path of paths) if (!(await mayRead(path))) throw new Error("the file may not be read");
    const finding = this.#related(choice, paths).catch(() => []);
    const check = async (server: LanguageServer): Promise<EditCheck> => {
      const [all, related] = [await finding, [] as string[]];
      for (const path of all.slice(0, MAX_RELATED_FILES)) if (await mayRead(path)) related.push(path);
      const result = await checkEdit(server, edited, related, deadline);
      return { ...result, unchecked: result.unchecked + all.length - related.length };
    };
    return this.#use(choice, check, new Set(paths));
  }

  #describe({ caused, fixed, checked, unchecked }: EditCheck): string {
    const rows = caused
      .slice(0, MAX_SHOWN_ERRORS)
      .map(
        ({ path, line, column, message }) =>
          `${displayPath(this.#session.cwd, path)}:${line}:${column}: ${oneLine(message, 400)}`,
      );
    const more = caused.length > rows.length ? [`and ${caused.length - rows.length} more`] : [];
    const asides = [
      fixed && `${fixed} fixed`,
      unchecked && `${count(unchecked, "file")} that may use it not checked`,
    ].filter(Boolean);
    const heading = `Diagnostics: ${caused.length ? count(caused.length, "new error") : "nothing new"} in ${count(checked.length, "file")}`;
    return [`${[heading, ...asides].join("; ")}.`, ...rows, ...more].join("\n");
  }

  #tellLate(check: EditCheck | undefined, edited: EditedSource[]): void {
    if (!check?.caused.length || !this.#session.run || edited.some(({ path, after }) => sourceAt(path) !== after))
      return;
    const report = this.#describe(check);
    this.#session.notice(`The language server has now checked your edit. ${report}`);
    this.#session.notify("info", report);
  }

  async #use<T>(
    choice: ServerChoice,
    work: (server: LanguageServer) => Promise<T>,
    heldBack?: Set<string>,
  ): Promise<T> {
    const globs = [...choice.extensions.map((each) => `*${each}`), ...PROJECT_FILES, ...LOCK_FILES];
    const list = (): Promise<string[]> => this.#files(["--files"], globs, MAX_LISTED_FILES);
    const project = await this.#projectFor(choice);
    return project.use({ list, heldBack }, work).catch((error: unknown) => {
      throw new Error(`the ${choice.name} server failed (${oneLine(messageOf(error), 300)})`);
    });
  }

  async #projectFor({ name }: ServerChoice): Promise<Project> {
    const session = this.#session;
    const { cwd, services, permissions } = session;
    if (!this.#conversation.isTrusted()) {
      session.warnOnce(`There are no diagnostics: ${UNTRUSTED}. Pass --trust, or run: ama permissions trust`);
      throw new Error(UNTRUSTED);
    }
    const find = (): ServerChoice | undefined => this.#choices.find((each) => each.name === name);
    // It may have been installed since.
    if (!find()?.command) this.#choices = chooseServers(this.#setting, cwd, services.commandEnv);
    const { command, install, initializationOptions } = find() ?? {};
    if (!command) {
      session.warnOnce(`There are no diagnostics for ${name}, since it has no language server. ${install}`);
      throw new Error(`no ${name} server is installed`);
    }
    const { workspace } = this.#conversation;
    const { confinement } = permissions;
    const { PATH, VIRTUAL_ENV } = services.commandEnv;
    const plain = { argv: command, env: { ...workspace.services.commandEnv, PATH, VIRTUAL_ENV }, cwd };
    // Go's tools fail without a cache that they can write to.
    const withCache = async (argv: string[], env: Env) => ({
      argv,
      env: { ...env, XDG_CACHE_HOME: env.TMPDIR, GOCACHE: undefined },
    });
    const start = confinement ? (await confinement.run(plain, withCache)).result : plain;
    const launch = { ...start, root: cwd, initializationOptions, isConfined: confinement !== undefined };
    const key = JSON.stringify(["lsp", cwd, command, initializationOptions, confinement && session.root.id]);
    const project = workspace.shared(key, () => new Project(workspace.services.processes, launch));
    if (confinement ? session === session.root : cwd !== workspace.cwd && cwd !== session.parent?.cwd)
      this.#own.add(project);
    return project;
  }
}
