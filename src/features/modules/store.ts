import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { AmaError, codeOf, EXIT } from "../../system/errors.ts";
import { writeFileSafely } from "../../system/files.ts";
import { checkSettings, readSettings, updateSettings } from "../../system/formats/settings-file.ts";
import { shortHash } from "../../system/hash.ts";
import { didYouMean } from "../../system/suggest.ts";
import { type Manifest, MODULE_NAME, nameOf, usableManifest } from "./manifest.ts";
import { modulesFolder, recordFile } from "./record.ts";

const entrySchema = z.object({
  /** Its source folder. */
  path: z.string(),
  build: z.string().check(z.regex(/^\w+$/)),
  shownIn: z.array(z.string()),
  /** A later build that did not load. */
  failed: z.optional(z.object({ build: z.string(), reason: z.string() })),
});

const recordSchema = z.object({
  version: z.literal(1),
  modules: z.optional(z.record(z.string().check(z.regex(MODULE_NAME)), entrySchema)),
});

const buildSchema = z.object({ version: z.literal(1), package: z.unknown() });

export type Installed = z.infer<typeof entrySchema>;

export const buildIdOf = (manifest: Manifest, code: string): string => shortHash(JSON.stringify(manifest) + code);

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

  codeFile(name: string, build: string): string {
    return join(this.home(name), "builds", `${build}.js`);
  }

  /** In the order of installation. */
  async all(): Promise<Map<string, Installed>> {
    return new Map(Object.entries((await readSettings(recordFile(this.dataDir), recordSchema))?.modules ?? {}));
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
  keep(manifest: Manifest, code: string): string {
    const build = buildIdOf(manifest, code);
    const file = this.codeFile(nameOf(manifest), build);
    try {
      writeFileSafely(file, code);
    } catch (error) {
      if (!["EACCES", "EPERM", "EROFS"].includes(codeOf(error) ?? "")) throw error;
      const way = "From a sandboxed command, install the build with the tool diy_install or modules_install.";
      throw new Error(`It is built, but not live: ${modulesFolder(this.dataDir)} cannot be written. ${way}`);
    }
    writeFileSafely(`${file}on`, JSON.stringify({ version: 1, package: manifest }));
    return build;
  }

  dropBuildsBut(name: string, kept: (string | undefined)[]): void {
    const folder = join(this.home(name), "builds");
    for (const file of readdirSync(folder))
      if (!kept.includes(file.split(".")[0])) rmSync(join(folder, file), { force: true });
  }

  /** Changes one entry, under a lock. Undefined removes it. */
  async update(name: string, change: (entry: Installed | undefined) => Installed | undefined): Promise<void> {
    const file = recordFile(this.dataDir);
    await updateSettings(file, recordSchema, (current) => {
      const entry = new Map(Object.entries(checkSettings(file, current, recordSchema).modules ?? {})).get(name);
      const value = change(entry);
      return value || entry ? [{ path: ["modules", name], value }] : [];
    });
  }

  /** False when it was so already. */
  async setShown(name: string, workspace: string, shown: boolean): Promise<boolean> {
    if ((await this.find(name)).shownIn.includes(workspace) === shown) return false;
    const others = ({ shownIn }: Installed): string[] => shownIn.filter((each) => each !== workspace);
    await this.update(
      name,
      (entry) => entry && { ...entry, shownIn: [...others(entry), ...(shown ? [workspace] : [])] },
    );
    return true;
  }

  async remove(name: string): Promise<void> {
    await this.find(name);
    await this.update(name, () => undefined);
    rmSync(this.home(name), { recursive: true, force: true });
  }
}
