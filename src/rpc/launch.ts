import type { SessionOptions } from "../protocol/program/session.ts";
import { modeNamed } from "../protocol/program/session.ts";

export interface LaunchOptions extends Omit<SessionOptions, "memory"> {
  /** What config.json would hold. */
  config?: Record<string, unknown>;
  /** The program to start, with any arguments before ama's own. By default `AMA_BIN`, or `ama` from the PATH. */
  command?: string | string[];
  /** More of the command line's, such as `["--sandbox"]`. */
  flags?: string[];
}

/** The options that a command line can hold. Each value is joined to its flag, so that none can pass for another. */
export function flagsFor(options: LaunchOptions): string[] {
  const { limits = {}, permissionMode, userFiles, sessionDir, trust = userFiles ? undefined : false } = options;
  const values = {
    model: options.model,
    thinking: options.thinking,
    "permission-mode": permissionMode && modeNamed(permissionMode),
    tools: options.builtInTools?.join(","),
    resume: options.resume || undefined,
    "max-turns": limits.maxTurns,
    "max-cost": limits.maxCostUsd,
    "max-total-tokens": limits.maxTotalTokens,
    "max-time": limits.maxTimeMs && limits.maxTimeMs / 1000,
  };
  const switches = {
    "locked-down": options.lockedDown,
    trust,
    "no-trust": trust === false,
    "no-session": !sessionDir && !userFiles,
  };
  return [
    ...Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`)),
    ...Object.entries(switches).flatMap(([flag, isOn]) => (isOn ? `--${flag}` : [])),
    ...(options.flags ?? []),
  ];
}

/** Does `start` with the flags for the rest, which may hold keys and so is in files that are gone afterwards. */
export async function withOptionFiles<T>(
  options: LaunchOptions & { memory?: unknown },
  start: (flags: string[]) => Promise<T>,
): Promise<T> {
  const fs = process.getBuiltinModule("node:fs/promises");
  const [path, os] = [process.getBuiltinModule("node:path"), process.getBuiltinModule("node:os")];
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "ama-"));
  const fileWith = async (name: string, text: string): Promise<string> => {
    await fs.writeFile(path.join(folder, name), text);
    return path.join(folder, name);
  };
  try {
    const { userFiles = false, modules, mcpServers, sessionDir, systemPrompt, appendSystemPrompt } = options;
    const config = { ...options.config, ...(options.memory !== undefined && { memory: { enabled: false } }) };
    const profile = {
      embedded: true,
      userFiles,
      modules,
      mcpServers,
      config,
      sessionDir: sessionDir && path.resolve(sessionDir),
    };
    const flags = [`--profile=${await fileWith("startSession", JSON.stringify(profile))}`];
    for (const [flag, text] of Object.entries({
      "system-prompt": systemPrompt,
      "append-system-prompt": appendSystemPrompt,
    }))
      if (text !== undefined) flags.push(`--${flag}=@${await fileWith(flag, text)}`);
    return await start(flags);
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}
