import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseRule } from "../../../permissions/rules.ts";
import type { PermissionMode } from "../../../protocol/modes.ts";
import { THINKING_LEVELS } from "../../../protocol/vocabulary.ts";
import { namesIn } from "../../../system/files.ts";
import { displayPath, repositoryRoot, resolvePath } from "../../../system/paths.ts";
import { isRecord } from "../../../system/records.ts";
import { type Adopted, type Reading, type Site, stricter, textsIn, UNTRUSTED } from "../adopted.ts";
import { firstOf } from "../file-names.ts";
import { userFolder } from "../finding.ts";
import { adoptHooks } from "./hooks.ts";
import { adoptAgents, adoptCommands, adoptSkills, markdownFiles, type Owner } from "./markdown.ts";
import { chosenCloud, modelOn } from "./models.ts";
import { adoptPlugins, adoptServers, readOrName, recordAt } from "./plugins.ts";
import { adoptRestrictions, adoptRule, projectFiles, readSettingsFile, type SettingsFile } from "./settings.ts";

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};
const FOLDERS = ["agents", "commands", "skills"];
const READ_KEYS =
  `$schema permissions hooks env model effortLevel apiKeyHelper sandbox enabledPlugins disableAllHooks disableBypassPermissionsMode
  disabledMcpjsonServers enabledMcpjsonServers enableAllProjectMcpServers allowedMcpServers deniedMcpServers
  allowManagedHooksOnly allowManagedPermissionRulesOnly`.split(/\s+/);
const READ_PERMISSION_KEYS = "allow ask deny defaultMode additionalDirectories disableBypassPermissionsMode".split(" ");
/** Settings that change nothing of what an agent does. */
const OF_ITS_INTERFACE =
  /^(?:statusLine|theme|verbose|editorMode|cleanupPeriodDays|companyAnnouncements|extraKnownMarketplaces|(?:spinner|autoUpdate|feedbackSurvey|show|skip|terminal|preferredNotif|voice)\w*)$/;
/** They say where ama's own files are. */
const OWN_VARIABLE = /^(?:AMA_|XDG_|BUN_)|^(?:HOME|CLAUDE_CONFIG_DIR|CODEX_HOME)$/;

const MODES: Readonly<Record<string, [PermissionMode, why?: string]>> = {
  default: ["default"],
  manual: ["default"],
  plan: ["plan"],
  dontask: ["dont-ask"],
  acceptedits: ["auto-edit"],
  auto: ["default", "no model checks calls here, so they ask"],
  // `bypass` would pass over ask rules, which Claude Code keeps.
  bypasspermissions: ["full-auto"],
};

const grantsOf = ({ content }: SettingsFile): unknown[] => {
  const { allow, additionalDirectories, defaultMode } = recordAt(content, "permissions");
  return [
    allow,
    additionalDirectories,
    defaultMode === "acceptEdits" && defaultMode,
    content.hooks,
    content.env,
    content.enabledPlugins,
  ];
};
const needsTrust = (settings: SettingsFile): boolean =>
  !settings.above && grantsOf(settings).some((value) => value && Object.keys(value).length);

/** Turns the settings files, from the weakest, into ama's terms. */
class Translator {
  readonly enabledPlugins = new Map<string, { file: string; ofProject: boolean }>();
  readonly #adopted: Adopted;
  readonly #site: Site;
  readonly #files: SettingsFile[];
  readonly #trusted: boolean;
  #mode: PermissionMode | undefined;
  #model: string | undefined;

  constructor(adopted: Adopted, site: Site, files: SettingsFile[], trusted: boolean) {
    this.#adopted = adopted;
    this.#site = site;
    this.#files = files;
    this.#trusted = trusted;
  }

  translate(): void {
    const adopted = this.#adopted;
    for (const settings of this.#files) {
      adopted.guardedPaths.push(settings.file);
      adoptRestrictions(adopted, settings, ["deny", "ask"]);
      this.#restrictions(settings);
      this.#defaultMode(settings);
      this.#hooks(settings);
      this.#grants(settings);
      const unknown = [
        ...Object.keys(settings.content).filter((key) => !READ_KEYS.includes(key) && key !== "//"),
        ...Object.keys(recordAt(settings.content, "permissions")).flatMap((key) =>
          READ_PERMISSION_KEYS.includes(key) ? [] : `permissions.${key}`,
        ),
      ];
      for (const key of settings.broken ? [] : unknown) {
        if (OF_ITS_INTERFACE.test(key)) adopted.leftOff(settings.file, key, "it is for Claude Code's own interface");
        else adopted.skipped(settings.file, key, "ama has no such setting");
      }
    }
    if (this.#mode) adopted.mode = stricter(adopted.mode, this.#mode);
    const env = { ...this.#site.env, ...adopted.env };
    const provider =
      chosenCloud(env) ??
      (env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN || adopted.config.providers?.anthropic
        ? "anthropic"
        : undefined);
    const model = env.ANTHROPIC_MODEL || this.#model;
    if (provider && (model || provider !== "anthropic"))
      adopted.config.defaultModel = modelOn(provider, model ?? "sonnet", env);
  }

  /** Whether the hooks of files with this scope run. */
  runsHooks(scope: SettingsFile["scope"]): boolean {
    const says = (key: string, among: SettingsFile[]): boolean =>
      among.findLast(({ content }) => typeof content[key] === "boolean")?.content[key] === true;
    const managed = this.#files.filter((each) => each.scope === "managed");
    if (scope === "managed") return !says("disableAllHooks", managed);
    // A project that is not trusted cannot switch the user's guards off.
    const counting = this.#files.filter((each) => !this.#whyNoGrants(each));
    return !says("disableAllHooks", counting) && !says("allowManagedHooksOnly", managed);
  }

  #whyNoGrants({ scope, above, broken }: SettingsFile): string | undefined {
    if (broken) return "its file is broken";
    if (above) return "only the restrictions of a folder above hold";
    return scope === "project" && !this.#trusted ? UNTRUSTED : undefined;
  }

  #restrictions({ file, content, broken }: SettingsFile): void {
    const adopted = this.#adopted;
    if (broken?.isUnreadable) {
      adopted.rules.push(...["bash", "write"].map((tool) => parseRule(tool, "ask", file)));
      adopted.unkept(file, "its restrictions", "they are unknown, so each command and edit asks");
    }
    if ([content, recordAt(content, "permissions")].some((each) => each.disableBypassPermissionsMode)) {
      adopted.askingRequiredBy = file;
      adopted.inForce(file, "disableBypassPermissionsMode");
    }
    const serverNames = (key: string): string[] =>
      [content[key]].flat().flatMap((each) => textsIn(isRecord(each) ? each.serverName : each));
    const byOtherMeans = [content.deniedMcpServers ?? []].flat().some((each) => isRecord(each) && !each.serverName);
    if (byOtherMeans) adopted.unkept(file, "deniedMcpServers", "ama knows servers only by name, so none is started");
    adopted.serverBans.push((name, ofMcpJson) => {
      const isOff = ofMcpJson && serverNames("disabledMcpjsonServers").includes(name);
      const isUnlisted = Array.isArray(content.allowedMcpServers) && !serverNames("allowedMcpServers").includes(name);
      return isOff || isUnlisted || byOtherMeans || serverNames("deniedMcpServers").includes(name) ? file : undefined;
    });
    if (recordAt(content, "sandbox").enabled === true) {
      adopted.config.sandbox = { enabled: true };
      adopted.unkept(
        file,
        "sandbox",
        "ama's own stands in, with no network and none of these lists, and commands still ask",
      );
      for (const path of textsIn(recordAt(content, "sandbox", "filesystem").denyRead))
        adoptRule(adopted, `Read(${path.replace(/^\/(?!\/)/, "//")})`, "deny", { file, home: this.#site.env.HOME });
    }
  }

  #defaultMode(settings: SettingsFile): void {
    const { file, scope, content } = settings;
    const written = recordAt(content, "permissions").defaultMode;
    if (written === undefined) return;
    const key = String(written).toLowerCase().replace(/[-_ ]/g, "");
    const item = `defaultMode ${written}`;
    const [mode, why] = (Object.hasOwn(MODES, key) && MODES[key]) || ["default", "there is no such mode, so calls ask"];
    const loosens = stricter(mode, this.#mode ?? "default") !== mode;
    if (mode === "full-auto" && scope === "project") {
      this.#adopted.skipped(file, item, "a project cannot set it");
      return;
    }
    const refusal = loosens ? this.#whyNoGrants(settings) : undefined;
    if (refusal) {
      this.#adopted.skipped(file, item, refusal);
      return;
    }
    this.#mode = mode;
    if (why) this.#adopted.skipped(file, item, why);
    else this.#adopted.inForce(file, `${item}, as ${mode}`);
  }

  #hooks(settings: SettingsFile): void {
    const { file, scope, content, above } = settings;
    if (!content.hooks) return;
    const ofProject = scope === "project";
    if (above) this.#adopted.unkept(file, "hooks", "they are of a folder above. Start ama there to have them run");
    else if (ofProject && !this.#trusted) this.#adopted.skipped(file, "hooks", UNTRUSTED);
    else if (!this.runsHooks(scope)) this.#adopted.leftOff(file, "hooks", "a setting turns them off");
    else adoptHooks(this.#adopted, content.hooks, { ...settings, ofProject, variables: {} });
  }

  #grants(settings: SettingsFile): void {
    const [adopted, { cwd, env }] = [this.#adopted, this.#site];
    const { file, scope, content } = settings;
    const { allow, additionalDirectories } = recordAt(content, "permissions");
    const refusal = this.#whyNoGrants(settings);
    const granted = (item: string, grant: () => void, why = refusal): void => {
      if (why) {
        adopted.skipped(file, item, why);
        return;
      }
      grant();
      adopted.inForce(file, item);
    };
    const onlyManaged = this.#files.some(
      (each) => each.scope === "managed" && each.content.allowManagedPermissionRulesOnly,
    );
    const noRules = refusal ?? (onlyManaged && scope !== "managed" ? "only managed rules may allow" : undefined);
    for (const text of [allow ?? []].flat()) {
      if (noRules) adopted.skipped(file, `allow ${text}`, noRules);
      else adoptRule(adopted, text, "allow", settings);
    }
    for (const given of textsIn(additionalDirectories)) {
      const folder = resolvePath(cwd, given, env);
      granted(
        `folder ${given}`,
        () => adopted.addedDirs.push(folder),
        refusal ?? (existsSync(folder) ? undefined : "it does not exist"),
      );
    }
    for (const [name, value] of Object.entries(recordAt(content, "env"))) {
      const isUsable = /^[^=\0]+$/.test(name) && typeof value !== "object" && !String(value).includes("\0");
      const why = OWN_VARIABLE.test(name)
        ? "it would move ama's own files"
        : isUsable
          ? undefined
          : "it is not a variable";
      granted(`env ${name}`, () => Object.assign(adopted.env, { [name]: String(value) }), refusal ?? why);
    }
    for (const [id, isOn] of Object.entries(recordAt(content, "enabledPlugins"))) {
      if (refusal) adopted.skipped(file, `plugin ${id}`, refusal);
      else if (isOn === true) this.enabledPlugins.set(id, { file, ofProject: scope === "project" });
      else this.enabledPlugins.delete(id);
    }
    const [helper] = textsIn(content.apiKeyHelper);
    if (helper) {
      const use = (): unknown => Object.assign(adopted.config, { providers: { anthropic: { apiKey: `!${helper}` } } });
      granted("apiKeyHelper", use, refusal ?? (scope === "project" ? "a project cannot set it" : undefined));
    }
    if (refusal) return;
    this.#model = textsIn(content.model)[0] ?? this.#model;
    adopted.config.thinking = THINKING_LEVELS.find((level) => level === content.effortLevel) ?? adopted.config.thinking;
  }
}

const instructionsUnder = (folder: string): string[] => [
  ...firstOf(folder, "CLAUDE.md"),
  ...markdownFiles(join(folder, "rules")),
];

/** `managed` is the folder of an organisation's settings. */
export async function readClaude(
  site: Site,
  managed = MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code",
): Promise<Reading> {
  const { cwd, env, home, folders } = site;
  const own = userFolder("claude", site);
  const dropIns = namesIn(join(managed, "managed-settings.d")).filter((name) => name.endsWith(".json"));
  const managedFiles = ["managed-settings.json", ...dropIns.sort().map((name) => join("managed-settings.d", name))];
  const files = [
    own && (await readSettingsFile({ file: join(own, "settings.json"), home, root: own }, "user")),
    ...(await projectFiles(site)),
    ...(await Promise.all(
      managedFiles.map((name) => readSettingsFile({ file: join(managed, name), home: env.HOME }, "managed")),
    )),
  ].flatMap((settings) => settings || []);
  const nearestFirst = folders.toReversed().map((folder) => join(folder, ".claude"));
  const ofProject = nearestFirst
    .flatMap((folder) => FOLDERS.map((name) => join(folder, name)))
    .filter((path) => existsSync(path));
  const granting = files.filter((each) => each.scope === "project" && needsTrust(each)).map(({ file }) => file);

  async function adoptInto(adopted: Adopted, trusted: boolean): Promise<void> {
    const translator = new Translator(adopted, site, files, trusted);
    translator.translate();
    adopted.loadCaution = async () => (await import("./caution.ts")).caution;
    const owner: Owner = { prefix: "", home, ofProject: false, variables: {} };
    const project = trusted ? nearestFirst.map((folder) => ({ folder, owner: { ...owner, ofProject: true } })) : [];
    const user = own ? [{ folder: own, owner }] : [];
    for (const path of trusted ? [] : ofProject) adopted.skipped(path, "its files", UNTRUSTED);
    for (const each of [...project, ...user]) adoptAgents(adopted, join(each.folder, "agents"), each.owner);
    for (const each of [...user, ...project]) adoptSkills(adopted, join(each.folder, "skills"), each.owner);
    for (const each of [...user, ...project]) adoptCommands(adopted, join(each.folder, "commands"), each.owner);

    const stateFile = home && join(env.CLAUDE_CONFIG_DIR || home, ".claude.json");
    const state = stateFile && (await readOrName(adopted, stateFile));
    const here = { ...recordAt(state, "projects", repositoryRoot(cwd) ?? cwd), ...recordAt(state, "projects", cwd) };
    if (own && stateFile) {
      adopted.guardedPaths.push(own, stateFile, managed);
      adoptServers(adopted, { ...recordAt(state, "mcpServers"), ...recordAt(here, "mcpServers") }, stateFile, false);
      adopted.serverBans.push((name, ofMcpJson) => {
        const off = [...textsIn(here.disabledMcpServers), ...(ofMcpJson ? textsIn(here.disabledMcpjsonServers) : [])];
        return off.some((each) => each.replaceAll(":", "_") === name) ? stateFile : undefined;
      });
      await adoptPlugins(
        adopted,
        { userFolder: own, cwd, runsHooks: translator.runsHooks("user") },
        translator.enabledPlugins,
        owner,
      );
    }
    adopted.instructions.push({
      userFiles: [...firstOf(managed, "CLAUDE.md"), ...(own ? instructionsUnder(own) : [])],
      filesIn: (folder) => [
        ...firstOf(folder, "CLAUDE.md", "AGENTS.md"),
        ...(join(folder, ".claude") === own ? [] : instructionsUnder(join(folder, ".claude"))),
        ...firstOf(folder, "CLAUDE.local.md"),
      ],
      isClaudes: true,
      importsFromOutside: trusted && here.hasClaudeMdExternalIncludesApproved === true,
    });
  }
  return { needsTrust: [...granting, ...ofProject].map((path) => displayPath(cwd, path)), adoptInto };
}
