import { MODES_BY_STRICTNESS } from "../protocol/modes.ts";
import { valueAt } from "../system/formats/schema.ts";
import { isRecord, mergeRecords } from "../system/records.ts";
import type { Config } from "./config-schema.ts";

/** Whether a project may set a key to `wanted`, where the layers below have `current`. */
type Tightening = (wanted: unknown, current: unknown) => boolean;

const anything: Tightening = () => true;

const onlyTo =
  (value: unknown): Tightening =>
  (wanted) =>
    wanted === value;

/** `order` runs from the strictest value. */
const downTheOrder =
  (order: readonly unknown[], byDefault: unknown): Tightening =>
  (wanted, current = byDefault) =>
    order.indexOf(wanted) <= order.indexOf(current);

const toASubset: Tightening = (wanted, current = []) =>
  (wanted as unknown[]).every((item) => (current as unknown[]).includes(item));

/** The keys that a project may set, trusted or not. docs/permissions.md lists them. */
const TIGHTENINGS: Readonly<Record<string, Tightening>> = {
  "permission.mode": downTheOrder(MODES_BY_STRICTNESS, "default"),
  "permission.ask": anything,
  "permission.deny": anything,
  "sandbox.enabled": onlyTo(true),
  "sandbox.network": onlyTo(false),
  "sandbox.writable": toASubset,
  "codemode.mode": onlyTo("off"),
  lsp: onlyTo(false),
  "bash.passEnv": toASubset,
  // It runs only where the project is trusted.
  "worktree.setup": anything,
};

/** The part of a project's configuration that tightens `below`, and the keys of the rest. */
export function tighteningPart(project: Config, below: Config): { config: Config; ignored: string[] } {
  let config: Config = {};
  const ignored: string[] = [];
  const visit = (path: string[], value: unknown): void => {
    const key = path.join(".");
    const current = valueAt(below, path);
    if (isRecord(value) && Object.keys(TIGHTENINGS).some((known) => known.startsWith(`${key}.`))) {
      for (const [name, inner] of Object.entries(value)) visit([...path, name], inner);
    } else if (TIGHTENINGS[key]?.(value, current)) {
      config = mergeRecords(config, path.reduceRight((inner, name) => ({ [name]: inner }), value) as object);
    } else if (!Bun.deepEquals(value, current ?? [])) ignored.push(key);
  };
  const { version: _version, $schema: _schema, ...settings } = project;
  for (const [name, value] of Object.entries(settings)) visit([name], value);
  return { config, ignored };
}
