import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { AmaError, codeOf, EXIT } from "../../system/errors.ts";
import { writeFileSafely } from "../../system/files.ts";
import { checkSettings, readJsonFile, readSettings } from "../../system/formats/settings-file.ts";
import { shortHash } from "../../system/hash.ts";
import { withLock } from "../../system/lock.ts";
import { didYouMean } from "../../system/suggest.ts";
import { type Manifest, MODULE_NAME, nameOf, usableManifest } from "./manifest.ts";
import { fromVersion1, modulesFolder, type PanelRecord, RECORD_VERSION, recordFile } from "./record.ts";

const sourceSchema = z.union([
  z.object({ package: z.string(), range: z.string(), registry: z.string() }),
  z.object({ tarball: z.string() }),
]);

const entrySchema = z.object({
  /** Its source folder or, for a package, where that was unpacked. */
  path: z.string(),
  build: z.string().check(z.regex(/^\w+$/)),
  /** Where a package came from, and where an update is looked for. */
  source: z.optional(sourceSchema),
  /** A later build that did not load. */
  failed: z.optional(z.object({ build: z.string(), reason: z.string() })),
});

const byName = <T extends z.ZodMiniType>(entry: T) =>
  z._default(z.record(z.string().check(z.regex(MODULE_NAME)), entry), {});

const recordSchema = z.discriminatedUnion("version", [
  z.object({ version: z.literal(1), modules: byName(z.extend(entrySchema, { shownIn: z.array(z.string()) })) }),
  z.object({
    version: z.literal(RECORD_VERSION),
    modules: byName(entrySchema),
    panels: z._default(z.record(z.string(), z.array(z.string())), {}),
  }),
]);

const buildSchema = z.object({ version: z.literal(1), package: z.unknown() });

export type Installed = z.infer<typeof entrySchema>;
export type PackageSource = z.infer<typeof sourceSchema>;

/** What a build consists of. */
export interface Code {
  host: string;
  client?: string;
  styles?: string;
}

const SUFFIXES = { host: "js", client: "client.js", styles: "client.css" } satisfies Record<keyof Code, string>;

export const buildIdOf = (manifest: Manifest, { host, client = "", styles = "" }: Code): string =>
  shortHash(JSON.stringify(manifest) + host + client + styles);

/**
 * The installed modules. A session runs only the copy of a build that is kept here, so nothing that is written in a
 * workspace, by a model or by `git pull`, can become live code.
 */
export class ModuleStore {
  readonly dataDir: string;

  constructor(dataDir: string) {
    this.dataDir = dataDir;
  }

  /** A module's own folder: its builds, libraries, plugins and state. */
  home(name: string): string {
    return join(modulesFolder(this.dataDir), name);
  }

  codeFile(name: string, build: string, part: keyof Code = "host"): string {
    return join(this.home(name), "builds", `${build}.${SUFFIXES[part]}`);
  }

  async read(): Promise<PanelRecord<Installed>> {
    const file = recordFile(this.dataDir);
    const value = (await readJsonFile(file)) ?? { version: RECORD_VERSION };
    const record = checkSettings(file, value, recordSchema, RECORD_VERSION);
    return record.version === 1 ? fromVersion1(record.modules) : record;
  }

  /** In the order of installation. */
  async all(): Promise<Map<string, Installed>> {
    return new Map(Object.entries((await this.read()).modules));
  }

  /** The modules that are shown in a workspace, in the order of their cards. */
  async panel(workspace: string): Promise<string[]> {
    return (await this.read()).panels[workspace] ?? [];
  }

  async find(name: string): Promise<Installed> {
    const all = await this.all();
    const found = all.get(name);
    if (found) return found;
    const hint = didYouMean(name, all.keys()) || " See: ama module list";
    throw new AmaError(EXIT.usage, `No module named "${name}" is installed.${hint}`);
  }

  async manifest(name: string, build: string): Promise<Manifest> {
    const stored = await readSettings(`${this.codeFile(name, build)}on`, buildSchema);
    if (!stored) throw new Error("Its installed build is missing. Build it again.");
    return usableManifest(stored.package);
  }

  /** Keeps a build, which is not live until the record names it. */
  keep(manifest: Manifest, code: Code): string {
    const [name, build] = [nameOf(manifest), buildIdOf(manifest, code)];
    try {
      for (const part of ["host", "client", "styles"] as const)
        if (code[part]) writeFileSafely(this.codeFile(name, build, part), code[part]);
    } catch (error) {
      if (!["EACCES", "EPERM", "EROFS"].includes(codeOf(error) ?? "")) throw error;
      const way = "From a sandboxed command, install the build with the tool diy_install or modules_install.";
      throw new Error(`It is built, but not live: ${modulesFolder(this.dataDir)} cannot be written. ${way}`);
    }
    writeFileSafely(`${this.codeFile(name, build)}on`, JSON.stringify({ version: 1, package: manifest }));
    return build;
  }

  dropBuildsBut(name: string, kept: (string | undefined)[]): void {
    const folder = join(this.home(name), "builds");
    for (const file of readdirSync(folder))
      if (!kept.includes(file.split(".")[0])) rmSync(join(folder, file), { force: true });
  }

  /** Changes one entry, and shows it in `workspace`. Undefined removes it. */
  update(
    name: string,
    change: (entry: Installed | undefined) => Installed | undefined,
    workspace?: string,
  ): Promise<void> {
    return this.#change(({ modules, panels }) => {
      const entry = change(new Map(Object.entries(modules)).get(name));
      if (entry) modules[name] = entry;
      else delete modules[name];
      if (workspace) panels[workspace] = [...(panels[workspace] ?? []), name];
    });
  }

  /** Changes what a workspace's panel holds. It throws for a module that is not installed. */
  async arrange(workspace: string, change: (panel: string[]) => string[]): Promise<void> {
    for (const name of change(await this.panel(workspace))) await this.find(name);
    await this.#change(({ panels }) => {
      panels[workspace] = change(panels[workspace] ?? []);
    });
  }

  /** False when it was so already. */
  async setShown(name: string, workspace: string, shown: boolean): Promise<boolean> {
    await this.find(name);
    if ((await this.panel(workspace)).includes(name) === shown) return false;
    await this.arrange(workspace, (panel) => (shown ? [...panel, name] : panel.filter((each) => each !== name)));
    return true;
  }

  async remove(name: string): Promise<void> {
    await this.find(name);
    await this.update(name, () => undefined);
    rmSync(this.home(name), { recursive: true, force: true });
  }

  /** Under a lock. A panel keeps each installed module once, and an empty one goes. */
  async #change(change: (record: PanelRecord<Installed>) => void): Promise<void> {
    const file = recordFile(this.dataDir);
    mkdirSync(modulesFolder(this.dataDir), { recursive: true, mode: 0o700 });
    await withLock(`${file}.lock`, async () => {
      const record = await this.read();
      change(record);
      const { modules } = record;
      const panels = Object.entries(record.panels)
        .map(
          ([workspace, names]) =>
            [workspace, [...new Set(names)].filter((name) => Object.hasOwn(modules, name))] as const,
        )
        .filter(([, names]) => names.length);
      const changed = { version: RECORD_VERSION, modules, panels: Object.fromEntries(panels) };
      writeFileSafely(file, `${JSON.stringify(changed, null, 2)}\n`);
    });
  }
}

/** A panel with the named modules first, in that order. It throws for one that is not on it. */
export function reordered(panel: string[], first: string[]): string[] {
  const absent = first.find((name) => !panel.includes(name));
  if (absent === undefined) return [...new Set([...first, ...panel])];
  throw new AmaError(
    EXIT.usage,
    `${absent} is not on this workspace's panel, which has: ${panel.join(", ") || "nothing"}.`,
  );
}
