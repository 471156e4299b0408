import { shellQuote } from "../../system/processes/shell.ts";
import type { Env, LibNeed, NeedStatus, ToolExec } from "./contract.ts";

/** What a module can use, each with the first version of ama that had it. */
export const KIT: Readonly<Record<"imports" | "deps", Readonly<Record<string, string>>>> = {
  imports: { libInstallCommand: "0.1.0", sessionIdOf: "0.1.0" },
  deps: {
    dataDir: "0.1.0",
    env: "0.1.0",
    locale: "0.1.0",
    longTasks: "0.1.0",
    name: "0.1.0",
    needs: "0.1.0",
    refresh: "0.1.0",
    run: "0.1.0",
    workspace: "0.1.0",
  },
};

/** The first version of ama with a client kit. A member that comes later is listed here with its own. */
export const CLIENT_SINCE: { first: string; later: Readonly<Record<string, string>> } = { first: "0.2.0", later: {} };

/** The page's classes that a client may use, and name in `:global()`. */
export const PUBLIC_CLASSES = ["stack", "row", "grow", "faint", "mono", "truncate", "table", "unseen"].map(
  (name) => `ama-${name}`,
);

/** The session that made a call, or null when the user pressed a button. */
export const sessionIdOf = (exec: Pick<ToolExec, "sessionId"> | undefined): string | null => exec?.sessionId ?? null;

export const registryOf = ({ registryEnv, registryDefault }: LibNeed, env: Env): string =>
  env[registryEnv]?.trim() || registryDefault;

/** An address without the name and password that it may hold. */
export const withoutLogin = (address: string): string => address.replace(/(?<=^https?:\/\/)[^/]*@/i, "");

/** The command that installs a library, for the user to run. `need` is its entry in the manifest or in `deps.needs()`. */
export function libInstallCommand({ need, env = process.env }: { need: LibNeed | NeedStatus; env?: Env }): string {
  const command = `ama module install --lib ${shellQuote(need.name)}`;
  if (!("registryDefault" in need)) return need.fix ?? command;
  const registry = registryOf(need, env);
  const isSecret = registry !== need.registryDefault && withoutLogin(registry) !== registry;
  return `${command} --registry ${isSecret ? `"$${need.registryEnv}"` : shellQuote(registry)}`;
}
