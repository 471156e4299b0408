import { relative, sep } from "node:path";
import { type Env, isInside, realPath, resolvePath } from "../system/paths.ts";
import { isRecord } from "../system/records.ts";
import type { PermissionMode } from "./modes.ts";

export type PermissionClass = "read" | "write" | "execute";

export interface JudgedCall {
  toolName: string;
  permission: PermissionClass;
  input: unknown;
  /** What the PreToolUse hooks said, short of denying it. */
  hook?: { decision: "allow" | "ask"; reason?: string };
}

export interface Policy {
  mode: PermissionMode;
  cwd: string;
  /** The workspace: `cwd` and each added folder, with links resolved. */
  roots: readonly string[];
  /** ama's own folders that may be read freely, such as where long output is spilled. */
  readable: readonly string[];
  env: Env;
}

export type Verdict =
  | { verdict: "allow" | "deny"; reason: string }
  | {
      verdict: "ask";
      reason: string;
      cause: "mode" | "dangerous" | "hook";
      /** The flag that would have allowed it. */
      remedy?: string;
    };

const PATH_TOOLS = ["read", "write", "edit", "grep", "glob"];
const PROTECTED_FOLDERS = [".git", ".ama"];

function targetOf({ toolName, input }: JudgedCall, policy: Policy): string | undefined {
  if (!PATH_TOOLS.includes(toolName)) return undefined;
  const path = isRecord(input) && typeof input.path === "string" ? input.path : ".";
  return realPath(resolvePath(policy.cwd, path, policy.env));
}

/** What the call needs consent for in the default mode, and the mildest mode that does not ask. */
function consentNeeded(call: JudgedCall, policy: Policy): { reason: string; freeIn: PermissionMode } | undefined {
  const target = targetOf(call, policy);
  const root = target && policy.roots.find((folder) => isInside(folder, target));
  if (call.permission === "execute") return { reason: `${call.toolName} runs a command`, freeIn: "full-auto" };
  if (call.permission === "read") {
    if (!target || root || policy.readable.some((folder) => isInside(realPath(folder), target))) return undefined;
    return { reason: `${target} is outside the workspace`, freeIn: "full-auto" };
  }
  if (!target) return { reason: `${call.toolName} makes a change`, freeIn: "auto-edit" };
  if (!root) return { reason: `${target} is outside the workspace`, freeIn: "full-auto" };
  const guarded = relative(root, target)
    .split(sep)
    .find((part) => PROTECTED_FOLDERS.includes(part.toLowerCase()));
  if (guarded) return { reason: `${target} is in ${guarded}/`, freeIn: "full-auto" };
  return { reason: `${call.toolName} changes ${target}`, freeIn: "auto-edit" };
}

export function judge(call: JudgedCall, policy: Policy): Verdict {
  const { mode } = policy;
  if (mode === "plan" && call.permission !== "read") return { verdict: "deny", reason: "plan mode changes nothing" };
  if (mode === "bypass") return { verdict: "allow", reason: "bypass mode" };
  const ask = (reason: string, cause: "mode" | "hook", remedy?: string): Verdict =>
    mode === "dont-ask"
      ? { verdict: "deny", reason: `${reason}, and dont-ask mode refuses what would need approval` }
      : { verdict: "ask", reason, cause, remedy };
  if (call.hook?.decision === "ask") return ask(call.hook.reason ?? "a hook asks for approval", "hook");
  const consent = consentNeeded(call, policy);
  if (!consent) return { verdict: "allow", reason: "it only reads" };
  if (mode === "full-auto" || mode === consent.freeIn) return { verdict: "allow", reason: `${mode} mode` };
  if (call.hook?.decision === "allow") return { verdict: "allow", reason: "a hook allows it" };
  return ask(consent.reason, "mode", `--permission-mode ${consent.freeIn}`);
}
