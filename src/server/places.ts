import { hostname } from "node:os";
import { isAbsolute, join } from "node:path";
import * as z from "zod/mini";
import { type Dirs, userDirs } from "../settings/dirs.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { readRecord } from "../system/formats/record-file.ts";
import { shortHash } from "../system/hash.ts";
import { type Env, homeDir, realPath } from "../system/paths.ts";

const addressSchema = z.object({
  pid: z.int(),
  host: z.string(),
  amaVersion: z.string(),
  socket: z.string(),
  url: z.optional(z.string()),
  /** As `--listen` would take it, with the port that it got. */
  listen: z.optional(z.string()),
});
/** Where the server that last started can be found. Every version keeps these fields, so that any can stop any other. */
export type ServerAddress = z.infer<typeof addressSchema>;

/** Whether a server that listens as `now` says is where `--listen` asks for. */
export const listensAt = (now: string | undefined, wanted: string): boolean =>
  now !== undefined && (wanted === "0" || now === wanted || now === `127.0.0.1:${wanted}`);

/** The files of the one server that a data folder has. */
export class Places {
  readonly dirs: Required<Dirs>;
  readonly host = hostname();
  readonly lock: string;
  readonly address: string;
  readonly log: string;
  readonly spend: string;
  readonly schedules: string;
  /** Where `ama web` had it listen. */
  readonly page: string;
  readonly token: string;
  /** Apart from the configuration, which people commit, and from the logs, which they share. */
  readonly environments: string;

  constructor(env: Env) {
    const { config, data } = userDirs(env);
    if (!config || !data)
      throw new AmaError(EXIT.config, "Jobs need a home folder. Set HOME, or AMA_CONFIG_DIR and AMA_DATA_DIR.");
    const folder = join(data, "server");
    const home = homeDir(env);
    const state =
      env.XDG_STATE_HOME && isAbsolute(env.XDG_STATE_HOME)
        ? env.XDG_STATE_HOME
        : home
          ? join(home, ".local/state")
          : folder;
    this.dirs = { config, data };
    this.lock = join(folder, "lock");
    this.address = join(folder, "server.json");
    this.log = join(folder, "server.log");
    this.spend = join(folder, "spend.json");
    this.schedules = join(folder, "schedules");
    this.page = join(folder, "web.json");
    this.token = join(config, "server-token");
    this.environments = join(state, "ama", "environments", shortHash(realPath(data)));
  }

  readPageListen(): string | undefined {
    return readRecord(this.page, z.object({ listen: z.string() }))?.listen;
  }

  readAddress(): ServerAddress | undefined {
    try {
      return readRecord(this.address, addressSchema);
    } catch {
      return undefined;
    }
  }
}
