import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROVIDERS } from "../../../model/providers.ts";
import { parseRule } from "../../../permissions/rules.ts";
import type { PermissionMode } from "../../../protocol/modes.ts";
import { THINKING_LEVELS } from "../../../protocol/vocabulary.ts";
import { messageOf } from "../../../system/errors.ts";
import { namesIn, readTextFile } from "../../../system/files.ts";
import { displayPath, type Env, resolvePath } from "../../../system/paths.ts";
import { mergeRecords } from "../../../system/records.ts";
import { oneLine } from "../../../system/text.ts";
import { matchesWildcard } from "../../../system/wildcard.ts";
import { type Adopted, type Reading, type Site, stricter, textsIn, UNTRUSTED } from "../adopted.ts";
import { firstOf } from "../file-names.ts";
import { userFolder } from "../finding.ts";
import { readRules } from "./rules.ts";
import { adoptServer, providerFrom, providerName, tableOf } from "./services.ts";

const SANDBOXES = ["read-only", "workspace-write", "danger-full-access"];
const PERMISSION_PROFILES: Readonly<Record<string, string>> = { ":workspace": "workspace-write" };
const READ_KEYS =
  `model model_provider model_providers model_reasoning_effort model_context_window mcp_servers approval_policy
  sandbox_mode default_permissions sandbox_workspace_write shell_environment_policy developer_instructions web_search
  project_doc_fallback_filenames hooks projects notice`.split(/\s+/);
const OF_ITS_INTERFACE =
  "tui analytics feedback history file_opener check_for_update_on_startup hide_agent_reasoning".split(" ");
const ONLY_THE_USERS = ["model_provider", "model_providers"];
const CORE_VARIABLE = /^(?:PATH|HOME|SHELL|USER|USERNAME|LOGNAME|TMPDIR|TEMP|TMP|LANG|LC_\w+)$/;

interface Layer {
  folder: string;
  file: string;
  config: Record<string, unknown>;
  ofProject: boolean;
  /** Whether it may do more than restrict. */
  grants: boolean;
}

function readLayer(adopted: Adopted, folder: string, ofProject: boolean, grants: boolean): Layer {
  const file = join(folder, "config.toml");
  try {
    return { folder, file, ofProject, grants, config: tableOf(Bun.TOML.parse(readTextFile(file) ?? "")) };
  } catch (error) {
    // The parser's own message may quote a key.
    const why = messageOf(error).startsWith(file)
      ? messageOf(error).replace(file, "it").replace(/\.$/, "")
      : "it is not valid TOML";
    adopted.mode = stricter(adopted.mode, "default");
    adopted.unkept(file, "the file", `${why}, so none of it is in force, and edits and commands ask`);
    return { folder, file, ofProject, grants, config: {} };
  }
}

/** The approval policy and the sandbox, as a mode and a sandbox of ama's. */
function adoptAutonomy(adopted: Adopted, layers: Layer[], { cwd, env }: Site): void {
  let [sandbox, approval]: { value: string; file: string }[] = [];
  for (const { file, config, ofProject, grants } of layers) {
    const profile = tableOf(tableOf(config.profiles)[String(config.profile)]);
    for (const [table, mayLoosen] of [
      [config, grants],
      [profile, false],
    ] as const) {
      const written = textsIn(table.sandbox_mode ?? table.default_permissions)[0]?.toLowerCase();
      const named = written && (PERMISSION_PROFILES[written] ?? written.replace(/^:/, ""));
      const value = named && !SANDBOXES.includes(named) ? "read-only" : named;
      if (value !== named)
        adopted.unkept(file, `sandbox ${written}`, "ama does not know it, and takes it for read-only");
      const loosens = value && SANDBOXES.indexOf(value) > SANDBOXES.indexOf(sandbox?.value ?? "read-only");
      if (loosens && (!mayLoosen || (ofProject && value === "danger-full-access")))
        adopted.skipped(
          file,
          `sandbox ${written}`,
          grants ? "only your own config.toml can loosen that far" : UNTRUSTED,
        );
      else if (value) sandbox = { value, file };
      const policy = table.approval_policy === undefined ? undefined : String(table.approval_policy).toLowerCase();
      if (policy && (mayLoosen || !/^on-/.test(policy))) approval = { value: policy, file };
    }
  }
  const never = approval?.value === "never";
  const isKnown = never || /^on-(?:request|failure)$/.test(approval?.value ?? "on-request");
  if (approval && !isKnown)
    adopted.unkept(approval.file, "approval_policy", "ama does not know that policy, so edits and commands ask");
  const file = (sandbox ?? approval)?.file;
  if (!file) return;
  const writes = sandbox?.value === "workspace-write" && isKnown;
  const isOpen = sandbox?.value === "danger-full-access";
  const mode: PermissionMode = !isKnown
    ? "default"
    : isOpen
      ? "full-auto"
      : never
        ? "dont-ask"
        : writes
          ? "auto-edit"
          : "default";
  adopted.mode = stricter(adopted.mode, mode);
  adopted.inForce(file, `${[sandbox?.value, approval?.value].filter(Boolean).join(" and ")}, as ${mode}`);
  if (writes && never)
    adopted.rules.push({ ...parseRule("edit(**)", "allow", file), text: "workspace-write", foreign: {} });
  if (isOpen || !(sandbox || never)) return;
  const own = layers
    .filter(({ grants }) => grants && writes)
    .map(({ config }) => tableOf(config.sandbox_workspace_write));
  const { network_access: network, writable_roots: roots } = own.reduce(mergeRecords, {});
  const writable = textsIn(roots).map((folder) => resolvePath(cwd, folder, env));
  adopted.config.sandbox ??= { enabled: true, network: network === true, writable };
  if (writes)
    adopted.unkept(
      file,
      "workspace-write",
      `ama's sandbox cannot keep .git and .codex read-only, so commands ${never ? "are refused" : "ask"} unless a rule or a flag allows them, as --sandbox --permission-mode auto-edit does`,
    );
}

function adoptRuleFiles(adopted: Adopted, { folder, grants }: Layer): void {
  for (const name of namesIn(join(folder, "rules"))
    .filter((each) => /\.rules$/i.test(each))
    .sort()) {
    const file = join(folder, "rules", name);
    let read: ReturnType<typeof readRules> = { rules: [], isProgram: true };
    let why = "it is more than a list of plain rules";
    try {
      read = readRules(readTextFile(file) ?? "", file);
    } catch (error) {
      why = messageOf(error).replace(file, "it").replace(/\.$/, "");
    }
    for (const rule of read.rules) {
      const item = `${rule.action} ${oneLine(rule.text, 100)}`;
      if (rule.action === "allow" && !grants) adopted.skipped(file, item, UNTRUSTED);
      else if (adopted.rules.push(rule) && adopted.findings.at(-1)?.item !== item) adopted.inForce(file, item);
    }
    if (!read.isProgram) continue;
    adopted.rules.push(parseRule("bash", "ask", file));
    adopted.unkept(file, "the file", `${why}, so every command asks`);
  }
}

function adoptRestrictions(adopted: Adopted, { folder, file, config, grants }: Layer): void {
  if (config.web_search === "disabled") adopted.rules.push({ ...parseRule("web_search", "deny", file), foreign: {} });
  const { inherit, exclude, include_only: only, set } = tableOf(config.shell_environment_policy);
  const named = (patterns: unknown, name: string): boolean =>
    textsIn(patterns).some((pattern) => matchesWildcard(pattern.toUpperCase(), name.toUpperCase()));
  if (config.shell_environment_policy) {
    adopted.hiddenVariables.push(
      (name) =>
        named(exclude, name) ||
        (textsIn(only).length > 0 && !named(only, name)) ||
        (/^(?:core|none)$/.test(String(inherit)) && !CORE_VARIABLE.test(name)),
    );
    adopted.inForce(file, "shell_environment_policy");
    if (set) adopted.skipped(file, "shell_environment_policy.set", grants ? "ama has no such setting" : UNTRUSTED);
  }
  const { state, ...inline } = tableOf(config.hooks);
  const hooksFile = existsSync(join(folder, "hooks.json"))
    ? join(folder, "hooks.json")
    : Object.keys(inline).length
      ? file
      : undefined;
  if (hooksFile) adopted.skipped(hooksFile, "hooks", "Codex runs only those that were reviewed in it, and ama none");
  // Only a hook that was reviewed has a state, and so guards anything.
  if (Object.keys(tableOf(state)).some((key) => /pre_?tool_?use/i.test(key))) {
    adopted.rules.push(...["bash", "write"].map((tool) => parseRule(tool, "ask", file)));
    adopted.unkept(file, "a PreToolUse hook", "ama does not run Codex's hooks, so each command and edit asks");
  }
}

function adoptModel(adopted: Adopted, layers: Layer[], env: Env): void {
  const user = layers.find(({ ofProject }) => !ofProject);
  const setting = (key: string): unknown =>
    layers.findLast(({ config, grants }) => grants && key in config)?.config[key];
  const [[model], [chosen = "openai"]] = [textsIn(setting("model")), textsIn(user?.config.model_provider)];
  const contextWindow = Number(setting("model_context_window")) || undefined;
  let provider =
    Object.hasOwn(PROVIDERS, chosen) && PROVIDERS[chosen]?.keyEnv.every((name) => env[name]) ? chosen : undefined;
  for (const [id, table] of Object.entries(tableOf(user?.config.model_providers))) {
    const found = providerFrom(tableOf(table), env);
    if (id === chosen) provider = typeof found === "string" ? undefined : providerName(id);
    if (typeof found === "string") adopted.skipped(user?.file ?? "", `provider ${id}`, found);
    else {
      const models = id === chosen && model ? [{ id: model, contextWindow }] : undefined;
      adopted.config = mergeRecords(adopted.config, { providers: { [providerName(id)]: { ...found, models } } });
      adopted.inForce(user?.file ?? "", `provider ${providerName(id)}`);
    }
  }
  if (provider && model) adopted.config.defaultModel ??= `${provider}/${model}`;
  else if (model) adopted.skipped(user?.file ?? "", `model ${model}`, `ama has no key for ${chosen}`);
  const effort = String(setting("model_reasoning_effort")).replace("none", "off").replace("minimal", "low");
  adopted.config.thinking ??= THINKING_LEVELS.find((level) => level === effort);
}

export function readCodex(site: Site): Reading {
  const own = userFolder("codex", site);
  const ofProject = site.folders.map((folder) => join(folder, ".codex")).filter((folder) => existsSync(folder));
  return {
    needsTrust: ofProject.map((folder) => displayPath(site.cwd, folder)),
    async adoptInto(adopted, trusted) {
      const layers = [
        ...(own ? [readLayer(adopted, own, false, true)] : []),
        ...ofProject.map((folder) => readLayer(adopted, folder, true, trusted)),
      ];
      adoptAutonomy(adopted, layers, site);
      adoptModel(adopted, layers, site.env);
      const servers = new Map<string, { table: object; layer: Layer }>();
      for (const layer of layers) {
        const { folder, file, config, grants } = layer;
        adopted.guardedPaths.push(folder);
        adoptRuleFiles(adopted, layer);
        adoptRestrictions(adopted, layer);
        for (const key of Object.keys(config)) {
          if (layer.ofProject && ONLY_THE_USERS.includes(key)) adopted.skipped(file, key, "a project cannot set it");
          else if (OF_ITS_INTERFACE.includes(key)) adopted.leftOff(file, key, "it is for Codex's own interface");
          else if (!READ_KEYS.includes(key)) adopted.skipped(file, key, "ama has no such setting");
        }
        for (const [name, table] of Object.entries(tableOf(config.mcp_servers))) {
          if (grants) servers.set(name, { table: mergeRecords(servers.get(name)?.table ?? {}, tableOf(table)), layer });
          else adopted.skipped(file, `MCP server ${name}`, UNTRUSTED);
        }
      }
      const keyVariables = Object.values(PROVIDERS).flatMap(({ keyEnv }) => keyEnv);
      // A project's file cannot name a provider's key.
      const withoutKeys = Object.fromEntries(Object.entries(site.env).filter(([name]) => !keyVariables.includes(name)));
      for (const [name, { table, layer }] of servers)
        adoptServer(adopted, name, tableOf(table), { ...layer, env: layer.ofProject ? withoutKeys : site.env });
      const granted = (key: string): string[] =>
        textsIn(layers.findLast(({ config, grants }) => grants && key in config)?.config[key]);
      const names = ["AGENTS.override.md", "AGENTS.md"];
      adopted.instructions.push({
        userFiles: own ? firstOf(own, ...names) : [],
        filesIn: (folder) => firstOf(folder, ...names, ...granted("project_doc_fallback_filenames"), "CLAUDE.md"),
        isClaudes: false,
        importsFromOutside: false,
        text: granted("developer_instructions")[0],
      });
    },
  };
}
