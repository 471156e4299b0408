import { resolve } from "node:path";
import * as z from "zod/mini";
import type { Plugin } from "../../agent/plugin.ts";
import { Permissions, SESSION_SOURCE } from "../../permissions/permissions.ts";
import { FILE_TOOLS, idleRules, parseRule, RULE_ACTIONS, type Rule, type RuleObject } from "../../permissions/rules.ts";
import type { PermissionMode } from "../../protocol/modes.ts";
import type { PermissionModeName } from "../../protocol/program/session.ts";
import { modeNamed } from "../../protocol/program/session.ts";
import { checked } from "../../system/formats/schema.ts";
import { isInside, realPath, resolvePath } from "../../system/paths.ts";
import { BASH_TOOL_NAME, isRestricted } from "../constants.ts";
import { AS_PLUGIN } from "../internal.ts";
import { permissionOf } from "../tool-plugin.ts";

/** Text, and an object without an action, allows. */
export type PermissionRule = string | RuleObject;

export interface PermissionManagerOptions {
  workdir?: string;
  additionalDirectories?: string[];
  permissionMode?: PermissionModeName;
  rules?: PermissionRule[];
  /** The one file that plan mode may write. */
  planFilePath?: string;
}

export interface PermissionVerdict {
  verdict: "allow" | "ask" | "deny";
  reason: string;
}

const filled = z.string().check(z.minLength(1));
// Strict, since a rule that has lost its action or its pattern to a misspelling would allow every call.
const rulesSchema = z.array(
  z.union([
    z.string(),
    z.strictObject({ permission: filled, pattern: z.optional(filled), action: z.optional(z.enum(RULE_ACTIONS)) }),
  ]),
);
const optionsSchema = z.partial(
  z.strictObject({
    workdir: z.string(),
    additionalDirectories: z.array(z.string()),
    permissionMode: z.string(),
    rules: rulesSchema,
    planFilePath: z.string(),
  }),
);

export function parseRules(rules: readonly PermissionRule[], source: string): Rule[] {
  return checked(rulesSchema, rules, source).map((rule) =>
    parseRule(rule, (typeof rule === "string" ? undefined : rule.action) ?? "allow", source),
  );
}

export const POLICY = Symbol("policy");
export const WORKDIR = Symbol("workdir");

/** A mode, rules and a workspace. Each run gets a copy, so what one is granted, no other is. */
export class PermissionManager {
  readonly #mode: PermissionMode;
  readonly #rules: Rule[];
  readonly #planFile: string | undefined;
  #temporary: Rule[] = [];
  #workdir: string | undefined;
  #addedDirs: string[] = [];

  constructor(options: PermissionManagerOptions = {}) {
    checked(optionsSchema, options, "PermissionManager");
    this.#mode = modeNamed(options.permissionMode ?? "default");
    this.#rules = parseRules(options.rules ?? [], "PermissionManager");
    this.#workdir = options.workdir && resolve(options.workdir);
    this.#addedDirs = [...(options.additionalDirectories ?? [])];
    this.#planFile = options.planFilePath;
  }

  /** What the pipeline would say of this call, without running it. */
  async checkPermission(toolName: string, args: Record<string, unknown> = {}): Promise<PermissionVerdict> {
    const { permission, effects } = permissionOf({ name: toolName }, /^(?:read|grep|glob)$/i.test(toolName));
    const cwd = this.#cwd;
    const policy = this[POLICY](cwd);
    const permissions = new Permissions({ ...policy, cwd, env: process.env });
    const { verdict, reason } = await permissions.judge(
      { toolName, permission, input: args, effects: effects(args) },
      { cwd },
    );
    return { verdict, reason };
  }

  isRestrictedTool(toolName: string): boolean {
    return isRestricted(toolName);
  }

  /** Whether a path is in the workspace once its links are resolved. */
  isPathInSafeZone(path: string): boolean {
    const real = realPath(resolvePath(this.#cwd, path, process.env));
    return [this.#cwd, ...this[POLICY](this.#cwd).addedDirs].some((root) => isInside(realPath(root), real));
  }

  addTemporaryRules(rules: PermissionRule[]): void {
    this.#temporary = [...this.#temporary, ...parseRules(rules, "addTemporaryRules")];
  }

  clearTemporaryRules(): void {
    this.#temporary = [];
  }

  /** Holds from the next run on. */
  updateWorkdir(workdir: string, additionalDirectories: string[] = []): void {
    this.#workdir = resolve(workdir);
    this.#addedDirs = [...additionalDirectories];
  }

  /** @internal */
  get [WORKDIR](): string | undefined {
    return this.#workdir;
  }

  /** @internal Relative paths start from the manager's own folder or, without one, from the run's. */
  [POLICY](runsIn: string): { mode: PermissionMode; rules: Rule[]; addedDirs: string[]; planFile?: string } {
    const rules = [...this.#rules, ...this.#temporary];
    const placed = (path: string): string => resolve(this.#workdir ?? runsIn, path);
    return {
      mode: this.#mode,
      rules,
      addedDirs: this.#addedDirs.map(placed),
      planFile: this.#planFile && placed(this.#planFile),
    };
  }

  /** @internal Keeps a run's rules in step with the temporary ones. */
  [AS_PLUGIN](ownRules: readonly Rule[]): Plugin {
    return {
      name: "PermissionManager",
      attach: (api) => {
        const { permissions } = api.session;
        api.on("session_start", () => {
          const known = [BASH_TOOL_NAME, ...FILE_TOOLS, ...api.session.tools.all().map(({ name }) => name)];
          for (const warning of idleRules(permissions.rules, known)) api.session.warn(warning);
        });
        api.hook("PreToolUse", () => {
          const granted = permissions.rules.filter(({ source }) => source === SESSION_SOURCE);
          permissions.rules = [...this.#rules, ...this.#temporary, ...ownRules, ...granted];
        });
        if (permissions.mode === "plan" && permissions.planFile)
          api.addInstructions({
            section: "mode",
            text: `The one file that you may write is the plan: ${permissions.planFile}`,
          });
      },
    };
  }

  get #cwd(): string {
    return realPath(this.#workdir ?? process.cwd());
  }
}
