import { basename, relative, sep } from "node:path";
import { isInside } from "../system/paths.ts";
import { oneLine } from "../system/text.ts";
import { type CommandNeed, type FileNeed, isFileNeed, type JudgedCall, type Need } from "./needs.ts";
import { type Secrets, secretName } from "./secrets.ts";

/** What is where. Every path in it has its links resolved. */
export interface Places {
  /** The workspace: `cwd` and each added folder. */
  roots: readonly string[];
  /** ama's own folders that may be read freely, such as where long output is spilled. */
  readable: readonly string[];
  /** ama's own folders that are no part of the workspace, even where they lie inside it. */
  own: readonly string[];
  /** The session's worktree, which lies in the data folder and is no part of it. */
  worktree?: string;
  /** Files elsewhere that say what may run, such as a guard's script. */
  settings: readonly string[];
  secrets: Secrets;
  home?: string;
  planFile?: string;
  /** For a path in the workspace, in parts: the name that makes another agent ask before it writes there. */
  sensitiveName?(parts: readonly string[]): string | undefined;
}

/** Why one need asks, in the modes in which it does. */
export interface Consent {
  need: Need;
  reason: string;
  /** The mildest mode that does not ask. */
  freeIn: "auto-edit" | "full-auto" | "bypass";
  /** A name that an allow rule has to hold, or "outside" where any pattern that fits will do. */
  guarded?: string;
  /** The sandbox stops whatever harm it could do. */
  confinable?: boolean;
  /** It changes what the model may do, so only the user's answer or the user's rule allows it. */
  widensRights?: boolean;
}

const MAX_SHOWN_CHARS = 200;
const SETTINGS_NAMES = [".ama", ".mcp.json", ".claude", ".claude.json", ".codex"];

export function describe(need: Need): string {
  const shown = `\`${oneLine(need.shown, MAX_SHOWN_CHARS)}\``;
  if (!isFileNeed(need)) return shown;
  const verb = need.mentioned ? `may ${need.kind}` : `${need.kind}s`;
  return `${shown} ${verb} ${need.path ?? "files that cannot be told beforehand"}`;
}

/** The workspace root and the folder of ama's own that a path is in. Only the deeper of the two counts. */
function locate(path: string, { roots, own, worktree }: Places): { root?: string; own?: string; parts: string[] } {
  const closed = worktree && isInside(worktree, path) ? [] : own;
  const [deepest] = [...roots, ...closed]
    .filter((folder) => isInside(folder, path))
    .sort((a, b) => b.length - a.length);
  const isRoot = deepest !== undefined && roots.includes(deepest);
  const parts = (isRoot ? relative(deepest, path) : path).toLowerCase().split(sep);
  return isRoot ? { root: deepest, parts } : { own: deepest, parts };
}

function settingsName(path: string, places: Places): string | undefined {
  const { own, parts } = locate(path, places);
  const place = own ?? places.settings.find((each) => isInside(each, path));
  return place ? basename(place).toLowerCase() : parts.find((part) => SETTINGS_NAMES.includes(part));
}

const namesOf = (need: FileNeed, name: (path: string) => string | undefined): string | undefined =>
  [need.path, need.given].map((path) => path && name(path)).find(Boolean);

function readConsent(need: FileNeed, places: Places): Consent | undefined {
  const { path } = need;
  const secret = namesOf(need, (each) => places.secrets.placeOf(each) ?? (need.namesOnly ? "" : secretName(each)));
  if (secret) {
    const advice = need.searched ? ". The grep tool leaves such files out" : "";
    const reason = `${describe(need)}, which may hold secrets${advice}`;
    return { need, reason, freeIn: "full-auto", guarded: need.loaded ? undefined : secret };
  }
  if (need.guessed) return undefined;
  if (path && (locate(path, places).root || places.readable.some((folder) => isInside(folder, path)))) return undefined;
  const reason = path === undefined ? describe(need) : `${describe(need)}, which is outside the workspace`;
  return { need, reason, freeIn: "full-auto", confinable: true };
}

function writeConsent(need: FileNeed, places: Places): Consent | undefined {
  const { path } = need;
  const settings = namesOf(need, (each) => settingsName(each, places));
  if (settings) {
    const reason = `${describe(need)}, which is part of ${/^\.c(?:laude|odex)/.test(settings) ? "settings that ama obeys" : "ama's own settings"}`;
    return { need, reason, freeIn: "bypass", guarded: settings, widensRights: true };
  }
  const { root, parts = [] } = path ? locate(path, places) : {};
  const sensitive = root && namesOf(need, (each) => places.sensitiveName?.(locate(each, places).parts));
  if (sensitive)
    return {
      need,
      reason: `${describe(need)}, which other programs run or obey`,
      freeIn: "full-auto",
      guarded: sensitive,
    };
  if (need.guessed) return undefined;
  if (!path || !root) {
    const reason = path === undefined ? describe(need) : `${describe(need)}, which is outside the workspace`;
    return { need, reason, freeIn: "full-auto", guarded: "outside", confinable: true };
  }
  const guarded = (name: string, why: string): Consent => ({
    need,
    reason: `${describe(need)}, which ${why}`,
    freeIn: "full-auto",
    guarded: name,
  });
  // What is written in these runs later, with nobody asked.
  if (parts.includes(".git")) return guarded(".git", "is in .git/");
  const credentials = namesOf(need, (each) => places.secrets.placeOf(each));
  if (credentials) return guarded(credentials, "is among your credentials");
  const [first = ""] = parts;
  if (root === places.home && first.startsWith(".")) return guarded(first, "sets up your other programs");
  return { need, reason: describe(need), freeIn: "auto-edit" };
}

function commandConsent(need: CommandNeed): Consent | undefined {
  const because = (why: string): string => `${describe(need)} ${why}`;
  if (need.guessed) return undefined;
  if (need.widensRights)
    return { need, reason: because(need.widensRights), freeIn: "bypass", guarded: "ama", widensRights: true };
  if (need.loss) return { need, reason: because(need.loss), freeIn: "bypass" };
  return need.effect ? { need, reason: because(need.effect), freeIn: "full-auto", confinable: true } : undefined;
}

/** Why a need asks in the default mode, if it does. */
export function consentFor(need: Need, call: JudgedCall, places: Places): Consent | undefined {
  if (isFileNeed(need)) {
    if (need.path !== undefined && need.path === places.planFile) return undefined;
    return need.kind === "read" ? readConsent(need, places) : writeConsent(need, places);
  }
  if (need.kind === "command") return commandConsent(need);
  if (need.permission === "read" && call.effects?.consent !== "needed") return undefined;
  const effect = { read: "needs consent", write: "makes a change", execute: "may do anything" }[need.permission];
  const reason = call.effects?.reason ?? `${describe(need)} ${effect}`;
  if (call.effects?.guarded) return { need, reason, freeIn: "bypass", guarded: call.effects.guarded };
  return { need, reason, freeIn: need.permission === "write" ? "auto-edit" : "full-auto" };
}
