import { within } from "../../system/abort.ts";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { isRecord } from "../../system/records.ts";
import { HOST_API_VERSION, type HostAdapter, type HostApi, type HostModule } from "./types.ts";

/** For loading, for `create`, for each event handler and for `dispose`. */
export const HOST_TIMEOUT_MS = 10_000;

export type ImportCode = (path: string) => Promise<Record<string, unknown>>;

const stopped = (path: string, why: string): AmaError =>
  new AmaError(EXIT.startStopped, `The host adapter ${path} ${why}`);

/** What a host's code gives. It throws when the code does, or takes too long. */
export async function inTime<T>(work: () => T): Promise<Awaited<T>> {
  const done = await within(HOST_TIMEOUT_MS, (async () => ({ value: await work() }))());
  if (!done) throw new Error(`It did not finish in ${HOST_TIMEOUT_MS / 1000} s.`);
  return done.value;
}

/** A syntax error keeps its place apart from its message, and several come as one error. */
function describeLoadError(error: unknown): string {
  const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const { position, message } = (first ?? {}) as { position?: { file: string; line: number } | null; message?: string };
  return `${message ?? messageOf(first)}${position?.line ? ` (${position.file}, line ${position.line})` : ""}`;
}

export async function loadHostModule(path: string, importCode: ImportCode): Promise<HostModule> {
  const stats = statIfExists(path);
  if (!stats?.isFile()) throw stopped(path, stats ? "is not a file." : "does not exist.");
  if (!/\.[cm]?[jt]s$/.test(path)) throw stopped(path, "must end in .mjs, .cjs, .js or .ts.");
  const loaded = await inTime(() => importCode(path)).catch((error: unknown) => {
    throw stopped(path, `could not be loaded: ${describeLoadError(error)}`);
  });
  const { hostApi, create } = loaded;
  if (hostApi === undefined) throw stopped(path, `must export hostApi = ${HOST_API_VERSION}.`);
  if (hostApi !== HOST_API_VERSION) {
    const versions = `is for host API ${Bun.inspect(hostApi)}, and this ama has ${HOST_API_VERSION}`;
    throw new AmaError(EXIT.hostVersion, `The host adapter ${path} ${versions}. Update whichever is older.`);
  }
  if (typeof create !== "function") throw stopped(path, "must export a function create(api).");
  return { hostApi, create: (api) => create.call(loaded.default ?? loaded, api) };
}

export async function createAdapter(path: string, module: HostModule, api: HostApi): Promise<HostAdapter | undefined> {
  const adapter = await inTime(() => module.create(api)).catch((error: unknown) => {
    throw stopped(path, `failed in create(): ${messageOf(error)}`);
  });
  if (adapter === undefined || (isRecord(adapter) && typeof adapter.id === "string" && adapter.id.trim()))
    return adapter;
  throw stopped(path, "must return { id } from create(), or undefined to stay inactive.");
}
