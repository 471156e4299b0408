import { join } from "node:path";
import { parseRule, parseRuleLists, RULE_ACTIONS, type Rule, type RuleLists } from "../permissions/rules.ts";
import type { PermissionMode } from "../protocol/modes.ts";
import type { Limits } from "../protocol/shapes.ts";
import { LOCKED_DOWN_TOOLS, type ThinkingLevel } from "../protocol/vocabulary.ts";
import { type Env, realPath } from "../system/paths.ts";
import { type ConfigLayer, loadConfigLayers, mergeLayers, type Profile } from "./config.ts";
import type { Config } from "./config-schema.ts";
import { Credentials } from "./credentials.ts";
import { type Dirs, userDirs } from "./dirs.ts";
import type { Adopted } from "./other-agents/adopted.ts";
import { type FoundSetup, findSetups, siteOf, untold } from "./other-agents/finding.ts";
import { loadSavedRules, savedRulesFile } from "./saved-rules.ts";
import type { CodemodeMode, OtherAgent, ToolPreset } from "./setup.ts";
import { type AskTrust, hooksFileIn, resolveTrust, type Trust } from "./trust.ts";
import { type WorktreeRequest, worktreeItems } from "./worktree.ts";

/** What the command line, or a program, asks for. It overrides configuration. */
export interface Overrides {
  model?: string;
  thinking?: ThinkingLevel;
  fallbackModel?: string;
  systemPrompt?: string;
  appendedPrompt?: string;
  /** For the first session. */
  name?: string;
  /** A command that has to pass before a run counts as done. */
  verify?: string;
  worktree?: WorktreeRequest;

  permissionMode?: PermissionMode;
  addedDirs?: string[];
  rules?: RuleLists;
  sandbox?: boolean;
  trust?: boolean;
  /** For strangers' input: nothing in the folder is read unasked, and only the tools that are named are there. */
  lockedDown?: boolean;
  /** Called only when the folder holds something that needs trust, and nothing else has decided. */
  askTrust?: AskTrust;
  /** The other agents whose setups are read, besides those that config.json names. */
  useSetup?: OtherAgent[];
  /** Called once for a setup that is found and not in use. A yes is saved. */
  offerSetup?(found: FoundSetup[]): Promise<boolean>;
  profile?: Profile;
  /** The path of a host adapter, in place of the profile's. */
  host?: string;
  /** Loads a file of the user's code, with its imports of `ama-agent` resolved to this program. */
  importUserCode?(path: string): Promise<Record<string, unknown>>;
  /** The one file that plan mode may write, in place of one in the data folder. */
  planFile?: string;

  preset?: ToolPreset;
  tools?: string[];
  codemode?: CodemodeMode;
  /** Besides those of the files, and in place of any of theirs with the same name. */
  mcpServers?: { name: string; config: Record<string, unknown> }[];

  limits?: Limits;
  /** The flags that all this came from, for a job that another process takes up. */
  flags?: string[];
  /** False keeps sessions in memory. */
  saveSessions?: boolean;
}

/** All that is read before a conversation is assembled. It does not change after that. */
export type Settings = Readonly<{
  cwd: string;
  env: Env;
  dirs: Dirs;
  /** The layers, merged. */
  config: Config;
  layers: readonly ConfigLayer[];
  /** From every layer, from saved approvals and from flags. */
  rules: readonly Rule[];
  /** Whether the workspace's hooks, skills, prompts, agents and MCP servers could be loaded at the start. */
  trusted: boolean;
  trust: Readonly<Omit<Trust, "trusted">>;
  /** What is taken from other agents' setups. Undefined when there is nothing. */
  adopted?: Readonly<Adopted>;
  /** Other agents' setups that are there, and not in use. */
  unusedSetups?: readonly FoundSetup[];
  /** What was skipped while loading. The first session says it. */
  warnings: readonly string[];
  credentials: Credentials;
  overrides: Readonly<Overrides>;
}>;

/** The same with the saved approvals as they are now, which any session may have added to. */
export async function withSavedRules(settings: Settings): Promise<Settings> {
  const { rules, dirs, cwd } = settings;
  return {
    ...settings,
    rules: [...rules.filter(({ source }) => source !== savedRulesFile(dirs)), ...(await loadSavedRules(dirs, cwd))],
  };
}

/** Finds other agents' setups, and reads those that count. A start that finds none loads nothing more. */
async function otherSetups(cwd: string, env: Env, dirs: Dirs, { useSetup }: Config, overrides: Overrides) {
  const site = { ...siteOf(cwd, env, dirs), ...(overrides.lockedDown && { folders: [] }) };
  const found = findSetups(site);
  const inUse = [...(useSetup || []), ...(overrides.useSetup ?? [])];
  const offered = useSetup === false ? [] : untold(found, dirs).filter(({ agent }) => !inUse.includes(agent));
  if (overrides.offerSetup && offered.length)
    inUse.push(
      ...(await (await import("./other-agents/offer.ts")).offer(offered, useSetup || [], dirs, overrides.offerSetup)),
    );
  const holdsDenials = useSetup !== false && found.some(({ agent, ofProject }) => agent === "claude" && ofProject);
  const adoption = inUse.length || holdsDenials ? await import("./other-agents/adoption.ts") : undefined;
  const readings = (await adoption?.readSetups(site, inUse, holdsDenials)) ?? [];
  return { adoption, readings, unusedSetups: found.filter(({ agent }) => !inUse.includes(agent)) };
}

/** Reads the user's files and the project's. With empty `dirs` it reads none of the user's, and nothing is saved. */
export async function loadSettings(
  folder: string,
  ownEnv: Env,
  given: Overrides = {},
  dirs: Dirs = given.profile?.userFiles === false ? {} : userDirs(ownEnv),
): Promise<Settings> {
  const cwd = realPath(folder);
  const overrides = given.lockedDown ? { ...given, trust: false, tools: given.tools ?? [...LOCKED_DOWN_TOOLS] } : given;
  const layers = await loadConfigLayers(given.lockedDown ? undefined : cwd, dirs, overrides.profile);
  const own = { config: mergeLayers(layers), env: ownEnv };
  const rules = [
    ...layers.flatMap(({ file, config, above }) =>
      parseRuleLists(config.permission, file, "permission").map((rule) => (above ? { ...rule, folder: above } : rule)),
    ),
    ...(await loadSavedRules(dirs, cwd)),
    ...RULE_ACTIONS.flatMap(
      (action) => overrides.rules?.[action]?.map((rule) => parseRule(rule, action, `--${action}`)) ?? [],
    ),
  ];
  const authFile = overrides.profile?.authFile ?? (dirs.config && join(dirs.config, "auth.json"));
  const warnings = layers.flatMap(({ file, ignored = [] }) =>
    ignored.length ? `${file}: ignored ${ignored.join(", ")}. A project can only tighten your settings.` : [],
  );
  const alsoRuns = [
    ...(overrides.worktree ? worktreeItems(cwd, layers) : []),
    ...(own.config.lsp ? ["its code, which language servers run (lsp)"] : []),
  ];
  const { adoption, readings, unusedSetups } = await otherSetups(cwd, ownEnv, dirs, own.config, overrides);
  const ofOtherAgents = readings.flatMap(({ needsTrust }) => needsTrust);
  const { trusted, ...trust } = await resolveTrust(
    { cwd, env: ownEnv, dirs },
    { ...overrides, alsoRuns, ofOtherAgents },
    (message) => warnings.push(message),
  );
  const taken = await adoption?.adopt(readings, trusted, own, overrides);
  const { config, env } = taken ?? own;
  const adopted = taken?.adopted;
  rules.push(...(adopted?.rules ?? []));
  warnings.push(...(taken?.warnings ?? []));
  const credentials = await Credentials.load(config, env, authFile);
  if (!trusted && trust.items.length && overrides.trust === undefined) {
    warnings.push(
      `Skipped ${trust.items.join(", ")}: this folder is not trusted. To load what it holds, pass --trust.`,
    );
  }
  for (const folder of overrides.trust === false ? [] : (trust.skippedAbove ?? [])) {
    warnings.push(
      `Skipped ${hooksFileIn(folder)}: ${folder} is not trusted. To load it, run "ama permissions trust" there.`,
    );
  }
  return {
    cwd,
    env,
    dirs,
    config,
    layers,
    rules,
    trusted,
    trust,
    adopted,
    unusedSetups,
    warnings,
    credentials,
    overrides,
  };
}
