import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { type Env, isInside, realPath } from "../../system/paths.ts";
import { type CommandNeed, type FileNeed, type GitView, type Need, UNKNOWN } from "../needs.ts";
import { type Secrets, secretName } from "../secrets.ts";
import { type Arg, isKnown, literal, type Scope, UNKNOWN_ARG } from "./scope.ts";
import { passes, type Sieve } from "./sieve.ts";
import { isDirectory, notablePaths, type Search, secretFiles } from "./tree.ts";
import { hidesCode, isHarmlessSetting, isPrivateVariable } from "./variables.ts";

const MAX_NESTING = 64;
/** A step is about one word, command or file. */
const MAX_STEPS = 20_000;
const MAX_GLOB_NAMES = 100_000;
const MAX_PATH_DEPTH = 100;
const MAX_SEARCHES = 20;
const MAX_VIEWS = 50;
/** In a path that cannot be worked out, these show that it leads to ama's own settings. */
const NAMES_SETTINGS =
  /\.(?:ama|claude|codex)\b|CLAUDE_CONFIG_DIR|CODEX_HOME|\.mcp\.json|\/ama\/|AMA_(?:CONFIG|DATA)_DIR|\bama config path/;

const NOT_A_FILE = /^\/dev\/(?:null|zero|u?random|std(?:in|out|err)|fd\/\d+)$/;
export const DISK_DEVICE = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-|loop\d|mem$)/;

export interface ShellSite {
  cwd: string;
  env: Env;
  roots: readonly string[];
  /** ama's own folders, which a search must not enter unasked. */
  own?: readonly string[];
  /** The roots whose files rewind can bring back. */
  saved?: readonly string[];
  /** A root that would be among those, had the user not turned snapshots off. */
  withoutSnapshots?: string;
  /** In the sandbox, the folders besides the workspace that can be changed. */
  confinedTo?: readonly string[];
  /** False when no verdict depends on which files are read. */
  tracksReads: boolean;
  /** Set when reading a secret needs consent. */
  secrets?: Secrets;
  /** Whether a rule restricts reading a file. */
  isGuarded?(path: string): boolean;
  memo?: Map<string, unknown>;
}

export class PastLimit extends Error {}

export interface FileUse
  extends Pick<FileNeed, "shown" | "operandOf" | "guessed" | "namesOnly" | "loaded" | "mentioned"> {
  /** Set when everything inside a folder is read. */
  search?: Search;
  /** Null where something else says which secrets are printed. */
  sieve?: Sieve | null;
}

/** Collects what a script needs, within the limits on how much of it is looked at. */
export class Findings {
  readonly needs: Need[] = [];
  readonly site: ShellSite;
  readonly env: Env;
  readonly globBudget = { names: MAX_GLOB_NAMES };
  readonly #memo: Map<string, unknown>;
  /** The command whose arguments are being guessed at. */
  #guessedIn: CommandNeed | undefined;
  #depth = 0;
  #steps = 0;
  #searches = 0;
  #views = 0;

  constructor(site: ShellSite) {
    this.site = site;
    this.env = site.env;
    this.#memo = site.memo ?? new Map();
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new PastLimit("has too many parts");
  }

  nested<T>(visit: () => T): T {
    if (++this.#depth > MAX_NESTING) throw new PastLimit(`is nested more than ${MAX_NESTING} deep`);
    const result = visit();
    this.#depth--;
    return result;
  }

  /** What `visit` finds may not be a command at all. It counts against rules and dangers, and needs no consent. */
  guess(within: CommandNeed, visit: () => void): void {
    const before = this.#guessedIn;
    this.#guessedIn ??= within;
    visit();
    this.#guessedIn = before;
  }

  get #guessing(): boolean {
    return this.#guessedIn !== undefined;
  }

  /** Gives a command a reason to ask in `full-auto`. That of a guess goes to the command which a rule can allow. */
  mark(need: CommandNeed, kind: "loss" | "widensRights", why: string | undefined): void {
    const owner = this.#guessedIn ?? need;
    if (why) owner[kind] ??= why;
  }

  /** Something that is seldom a command, and could be any. Only deny and ask rules are held against it. */
  mayRun(shown: string): void {
    this.needs.push({ kind: "command", words: [], settings: [], shown, guessed: true });
  }

  /** A git command prints files that only git can name. Without `view`, not even git can. */
  throughGit(need: CommandNeed, view: GitView | undefined): void {
    if (!this.site.isGuarded && !this.site.secrets) return;
    if (view && ++this.#views > MAX_VIEWS) view = undefined;
    this.needs.push({ kind: "read", path: undefined, shown: need.shown, operandOf: need, guessed: true, view });
  }

  exists(path: string, scope: Scope): boolean {
    return this.places(literal(path), scope).some((place) => place && existsSync(place.path));
  }

  command(args: readonly Arg[], settings: string[] = []): CommandNeed {
    this.spend(1);
    const shown = args.flatMap(({ source }) => source || []).join(" ");
    const words = args.map(({ text }) => text);
    const need: CommandNeed = { kind: "command", words, settings, shown, guessed: this.#guessing };
    this.needs.push(need);
    return need;
  }

  /** Something that could be any command. */
  opaque(shown: string, why: string): void {
    if (!this.#guessing) this.needs.push({ kind: "command", words: [], settings: [], shown, effect: why, danger: why });
  }

  assign(name: string, value: Arg, scope: Scope, exported = false): void {
    const setting = { text: `${name}=${value.text}`, source: `${name}=${value.source}` };
    if (hidesCode(value.text, name)) this.opaque(setting.source, "holds a command that the shell may run later");
    const isPrivate = isPrivateVariable(name, this.env);
    if ((exported || !isPrivate) && !isHarmlessSetting(name, value)) {
      this.command([literal("export"), setting]).effect = "can change what later commands do";
    }
    scope.variables.set(name, isPrivateVariable(name, {}) ? value : UNKNOWN_ARG);
  }

  /** Where an argument leads from each folder that the shell may be in. Undefined where that cannot be told. */
  places(arg: Arg, scope: Scope): ({ path: string; given: string } | undefined)[] {
    if (!isKnown(arg)) return [undefined];
    return (isAbsolute(arg.text) ? [""] : scope.folders).map((folder) => {
      // Not normalised: a ".." counts after the links before it.
      const joined = folder ? `${folder}/${arg.text}` : arg.text;
      this.spend(arg.text.length / 10);
      // /proc/self would be resolved for ama, and not for the command.
      if (
        folder === UNKNOWN ||
        joined.split("/").length > MAX_PATH_DEPTH ||
        /\/proc\/+(?:thread-)?self\/+(?:cwd|fd|root)|\/dev\/+fd\//.test(joined)
      )
        return undefined;
      return { path: realPath(joined), given: resolve(joined) };
    });
  }

  file(kind: FileNeed["kind"], arg: Arg, scope: Scope, { search, sieve, ...use }: FileUse): void {
    if (NOT_A_FILE.test(arg.text)) return;
    const { namesOnly } = use;
    const base = { kind, ...use, guessed: use.guessed || this.#guessing };
    if (kind === "write" && DISK_DEVICE.test(arg.text)) {
      this.needs.push({ ...base, path: arg.text, danger: "and would overwrite a disk" });
    }
    if (kind === "read" && !this.site.tracksReads) return;
    if (kind === "write" && !isKnown(arg) && NAMES_SETTINGS.test(`${arg.text} ${arg.source}`)) {
      const need = this.command([literal(use.shown)]);
      need.effect = "may change ama's own settings";
      this.mark(need, "widensRights", need.effect);
    }
    const listing = kind === "read" && arg.listing?.cwd === scope.cwd ? arg.listing : undefined;
    const within =
      listing && !namesOnly ? { followsLinks: true, listed: true, names: search ? undefined : listing.names } : search;
    const operands = listing ? listing.folders.map(literal) : [arg];
    for (const place of operands.flatMap((operand) => this.places(operand, scope))) {
      this.spend(0.2);
      // A folder may have a secret file's name, as a virtual environment called .env does.
      const isFolder = kind === "read" && place && secretName(place.given) && isDirectory(place.path);
      this.needs.push({ ...base, path: place?.path, given: place?.given, namesOnly: namesOnly || Boolean(isFolder) });
      if (!place || !within) continue;
      // A search passes over no file that it is handed by name.
      const narrowed = listing ? { ...listing.sieve, ...(sieve && { literals: sieve.literals }) } : sieve;
      if (!namesOnly && sieve !== null) this.#secretsIn(place.path, within, narrowed ?? {}, base);
      const own = this.site.own?.filter((folder) => isInside(place.path, folder) && existsSync(folder)) ?? [];
      for (const path of [...own, ...this.#inside(place.path, within)])
        this.needs.push({ ...base, path, searched: true });
    }
  }

  #secretsIn(folder: string, search: Search, sieve: Sieve, base: Omit<FileNeed, "path">): void {
    const { secrets } = this.site;
    if (!secrets) return;
    const key = JSON.stringify(["secrets", folder, search]);
    if (!this.#memo.has(key)) this.#memo.set(key, secretFiles(folder, search));
    const places = secrets.places.filter((place) => place !== folder && isInside(folder, place) && existsSync(place));
    const reached = [...places, ...(this.#memo.get(key) as string[])].filter((path) =>
      passes({ ...sieve, skipsHidden: sieve.skipsHidden || search.skipsHidden }, path, relative(folder, path)),
    );
    if (reached.length && sieve.tracked && base.operandOf)
      this.throughGit(base.operandOf, { folder, pathspecs: ["."] });
    else for (const given of reached) this.needs.push({ ...base, path: realPath(given), given, searched: true });
  }

  #inside(folder: string, search: Search): (string | undefined)[] {
    const { isGuarded, roots } = this.site;
    // Outside the workspace, the folder itself is asked about.
    if (!isGuarded && !(search.followsLinks && roots.some((root) => isInside(root, folder)))) return [];
    const key = JSON.stringify([folder, search]);
    if (!this.#memo.has(key)) {
      const paths = notablePaths(folder, search, isGuarded);
      if (!paths && ++this.#searches > MAX_SEARCHES) throw new PastLimit("searches too many large folders");
      this.#memo.set(key, paths ?? [undefined]);
    }
    return this.#memo.get(key) as (string | undefined)[];
  }
}
