import { type Env, realPath } from "../system/paths.ts";
import type { PermissionMode } from "./modes.ts";
import { type JudgedCall, judge, type Verdict } from "./verdict.ts";

export interface PermissionsOptions {
  mode: PermissionMode;
  cwd: string;
  addedDirs?: readonly string[];
  env: Env;
  planFile?: string;
}

const keyOf = ({ toolName, input }: JudgedCall): string => JSON.stringify([toolName, input]);

/** The policy that a session and its subagents are under, with what the user has granted along the way. */
export class Permissions {
  mode: PermissionMode;
  readonly roots: readonly string[];
  /** The one file that plan mode may write. Undefined when there is no data folder. */
  readonly planFile: string | undefined;
  readonly #env: Env;
  readonly #granted = new Set<string>();

  constructor({ mode, cwd, addedDirs = [], env, planFile }: PermissionsOptions) {
    this.planFile = planFile;
    this.mode = mode;
    this.roots = [cwd, ...addedDirs].map((folder) => realPath(folder));
    this.#env = env;
  }

  async judge(call: JudgedCall, where: { cwd: string; readable: readonly string[] }): Promise<Verdict> {
    const verdict = judge(call, { mode: this.mode, roots: this.roots, env: this.#env, ...where });
    if (verdict.verdict !== "ask" || !this.#granted.has(keyOf(call))) return verdict;
    return { verdict: "allow", reason: "allowed for this session" };
  }

  /** Stops asking about calls like this one: until the session ends, or in this workspace from now on. */
  async grant(call: JudgedCall, _scope: "session" | "always"): Promise<void> {
    this.#granted.add(keyOf(call));
  }
}
