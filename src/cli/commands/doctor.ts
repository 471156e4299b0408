import { accessSync, constants, existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { hookSources } from "../../features/command-hooks/feature.ts";
import { describeHook, loadHooks } from "../../features/command-hooks/hooks-file.ts";
import { chooseServers } from "../../features/lsp/servers.ts";
import { loadServers } from "../../features/mcp/config.ts";
import { mcpSources } from "../../features/mcp/feature.ts";
import { secretsIn, targetOf } from "../../features/mcp/secrets.ts";
import { expandVariables } from "../../features/mcp/variables.ts";
import { sandboxSupport } from "../../features/os-sandbox/kernel.ts";
import { sandboxProblem } from "../../features/os-sandbox/os-sandbox.ts";
import { FILE_TOOLS, idleRules, misspeltTool, whyRefused } from "../../permissions/rules.ts";
import { summarize } from "../../permissions/summary.ts";
import { modelName } from "../../protocol/content.ts";
import { projectFolders } from "../../settings/config.ts";
import { ModelCatalog } from "../../settings/model-catalog.ts";
import { UNTRUSTED } from "../../settings/other-agents/adopted.ts";
import { describeUnused } from "../../settings/other-agents/offer.ts";
import { permissionsFor, sandboxChoice } from "../../settings/policy.ts";
import type { Settings } from "../../settings/settings.ts";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { proxyFor } from "../../system/network/proxy.ts";
import { ancestors, resolvePath } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { findShell, shellQuote } from "../../system/processes/shell.ts";
import { isRecord } from "../../system/records.ts";
import { count, redact } from "../../system/text.ts";
import { AMA_VERSION } from "../../system/version.ts";
import type { Command } from "../command.ts";
import { PERMISSION_FLAGS, PROFILE_FLAG, settingsFor } from "../session-flags.ts";

/** A fact, or a problem together with its fix. A problem that would stop a start has that start's exit code. */
type Finding = string | { problem: string; exitCode?: number };
type Check = (settings: Settings) => Finding[] | Promise<Finding[]>;

/** No session is opened, so these are the names that a misspelling is held against. */
const COMMON_TOOLS = ["bash", "task", ...FILE_TOOLS];

function may(path: string, access: number): boolean {
  try {
    accessSync(path, access);
    return true;
  } catch {
    return false;
  }
}

const keysOf = (config: object): string[] =>
  Object.entries(config).flatMap(([key, value]) =>
    isRecord(value)
      ? Object.keys(value).map((inner) => `${key}.${inner}`)
      : key === "version" || key === "$schema"
        ? []
        : key,
  );

const configuration: Check = ({ dirs, layers }) => [
  ...(dirs.config ? [] : [{ problem: "There is no folder for settings. Set HOME or AMA_CONFIG_DIR." }]),
  ...(dirs.config && layers[0]?.source !== "user" ? [`user: ${join(dirs.config, "config.json")} (not there)`] : []),
  ...layers.flatMap(({ source, file, config, ignored = [] }): Finding[] => [
    `${source}: ${file} sets ${keysOf(config).join(", ") || "nothing"}`,
    ...(ignored.length
      ? [
          {
            problem: `${file}: ${ignored.join(", ")} ignored, as a project can only tighten. Move what you want to your own config.json.`,
          },
        ]
      : []),
  ]),
];

const storage: Check = ({ dirs: { data } }) => {
  const existing = data && ancestors(data).find((folder) => existsSync(folder));
  if (existing && may(existing, constants.W_OK) && statIfExists(existing)?.isDirectory())
    return [`Sessions are kept in ${data}`];
  return [
    {
      problem: `Sessions cannot be saved${data ? ` in ${data}` : ""}. Set AMA_DATA_DIR to a folder that you can write to.`,
    },
  ];
};

const keys: Check = (settings) => {
  const { env, credentials } = settings;
  const catalog = new ModelCatalog(settings, new ProcessRunner());
  const findings = catalog.available().map((provider): Finding => {
    const { id } = provider;
    const source = credentials.sourceOf(id);
    const variable = /^\$\{?(\w+)\}?$/.exec(source?.setting ?? "")?.[1];
    if (variable && !env[variable]?.trim())
      return { problem: `${id}: its key comes from $${variable}, which is not set. Set it.` };
    return `${id}: ${source ? `key from ${source.from}` : (catalog.keyOrigin(provider) ?? "needs no key")}`;
  });
  const { authFile } = credentials;
  if (authFile && process.platform !== "win32" && (statIfExists(authFile)?.mode ?? 0) & 0o077) {
    findings.push({ problem: `Others can read ${authFile}. Run: chmod 600 ${shellQuote(authFile)}` });
  }
  try {
    const model = catalog.identify();
    const { needsKey, keyEnv, id, lacks } = catalog.provider(model.provider);
    findings.push(`Default model: ${modelName(model)}`);
    if (lacks) findings.push({ problem: `${id} has no address. Set ${lacks}.` });
    if (needsKey && !credentials.sourceOf(id))
      findings.push({ problem: `There is no key for ${id}. Set ${keyEnv[0]}, or run: ama auth set ${id}` });
  } catch (error) {
    findings.push({ problem: messageOf(error) });
  }
  return findings;
};

const trust: Check = ({ cwd, trusted, trust: { decidedBy, items } }) => [
  `${cwd} is ${trusted ? "" : "not "}trusted${decidedBy ? `, by ${decidedBy}` : ""}`,
  ...(trusted || !items.length
    ? []
    : [
        {
          problem: `Skipped as untrusted: ${items.join(", ")}. Read them, then run "ama permissions trust" or pass --trust.`,
        },
      ]),
];

const hooks: Check = async (settings) => {
  const loaded = await loadHooks(hookSources(settings));
  const listed = loaded.hooks.flatMap((hook): Finding[] => {
    // Only a plain path can be looked for without running anything.
    const program = /^[\w.~-]*\/[\w./-]+(?=\s|$)/.exec(hook.command)?.[0];
    const path = program && resolvePath(settings.cwd, program, settings.env);
    if (!path || may(path, constants.X_OK)) return [describeHook(hook)];
    const missing = `${path} does not exist. Correct the command in ${hook.file}${isAbsolute(program) ? "" : ": it runs in the workspace"}.`;
    return [
      describeHook(hook),
      { problem: existsSync(path) ? `${path} cannot be run. Run: chmod +x ${shellQuote(path)}` : missing },
    ];
  });
  const misspelt = loaded.hooks.flatMap(({ matcher, file }) =>
    (Array.isArray(matcher) ? matcher : []).flatMap(({ tool }) => {
      const hint = misspeltTool(tool, COMMON_TOOLS);
      return hint ? `${file}: a matcher names "${tool}", which is no tool.${hint}` : [];
    }),
  );
  return [
    ...(listed.length ? listed : [settings.adopted?.hooks.length ? "None of ama's own" : "None"]),
    ...[...loaded.warnings, ...misspelt].map((problem) => ({ problem })),
  ];
};

const mcpServers: Check = async (settings) => {
  const { cwd, env, credentials } = settings;
  const warnings: Finding[] = [];
  const servers = await loadServers(mcpSources(settings), (problem) => warnings.push({ problem }), settings.adopted);
  const listed = servers.flatMap(({ name, config, source }): Finding[] => {
    const fact = `${name}: ${targetOf(config)} (${config.disabled ? "disabled in " : ""}${source?.file})`;
    if (config.disabled) return [fact];
    try {
      const visible = source?.scope === "user" ? env : credentials.commandEnv();
      const resolved = source?.isLiteral ? config : expandVariables(config, visible, credentials.secrets);
      for (const secret of secretsIn(resolved)) credentials.secrets.add(secret);
      const folder = resolvePath(cwd, resolved.cwd ?? ".", env);
      const program = resolved.command?.includes("/") ? resolvePath(folder, resolved.command, env) : resolved.command;
      if (program && !Bun.which(program, { PATH: resolved.env?.PATH ?? env.PATH ?? "" }))
        throw new Error(`the program "${program}" was not found`);
      return [fact];
    } catch (error) {
      return [fact, { problem: `${name} cannot start: ${messageOf(error)}. Supply it, or correct the entry.` }];
    }
  });
  return [...(listed.length ? listed : ["None"]), ...warnings];
};

const proxy: Check = ({ env }) =>
  ["https", "http"].map((scheme): Finding => {
    try {
      const address = proxyFor(new URL(`${scheme}://host.invalid`), env);
      return `${scheme}: ${address ? `through ${new URL(address).origin}` : "direct"}`;
    } catch (error) {
      return { problem: `${messageOf(error)}.` };
    }
  });

const shell: Check = ({ env }) => {
  const found = findShell(env);
  return [
    found
      ? `${found.name}: ${found.path}`
      : { problem: "There is no shell: commands run in Bun Shell, and hooks cannot run. Install bash." },
  ];
};

const sandbox: Check = (settings) => {
  const choice = sandboxChoice(settings);
  const support = sandboxSupport();
  if (!choice)
    return [
      "abi" in support
        ? `Off. --sandbox works here (Landlock version ${support.abi})`
        : `Off, and not available. ${support.problem}`,
    ];
  const problem = sandboxProblem([...permissionsFor(settings, "").roots, ...choice.writable], settings.dirs);
  return [
    problem
      ? { problem, exitCode: choice.isOptional ? undefined : EXIT.config }
      : `On, ${choice.network ? "with" : "without"} network`,
  ];
};

const otherAgents: Check = ({ adopted, unusedSetups = [], config, cwd }) => {
  const byFile = Map.groupBy(adopted?.findings ?? [], ({ file }) => file);
  const read = [...byFile].flatMap(([file, findings]): Finding[] => {
    const inForce = findings.flatMap(({ item, why }) => (why ? [] : item));
    const others = findings.flatMap(({ item, why, weight }): Finding[] => {
      if (!why) return [];
      return weight === "meant" || why === UNTRUSTED
        ? [`  not in force: ${item}: ${why}`]
        : [{ problem: `${item}: ${why}.` }];
    });
    if (findings.length === 1 && inForce.length) return [`${file}: ${inForce[0]}`];
    return [file, ...inForce.map((item) => `  in force: ${item}`), ...others];
  });
  const unused = [...Map.groupBy(unusedSetups, ({ agent }) => agent).values()].map(describeUnused);
  const instructions = (adopted?.instructions ?? []).flatMap(({ userFiles, filesIn }) => [
    ...userFiles,
    ...projectFolders(cwd).flatMap(filesIn),
  ]);
  const findings = [
    ...unused.map((text) =>
      config.useSetup === undefined ? { problem: `${text} To be rid of this, set it to [].` } : text,
    ),
    ...read,
    ...[...new Set(instructions)].map((file) => `${file}: instructions`),
  ];
  return findings.length ? findings : ["None"];
};

const languageServers: Check = ({ config: { lsp }, cwd, env, trusted }) => [
  ...(lsp ? [] : ["Off. Turn them on with: ama config set lsp true"]),
  ...(lsp && !trusted
    ? [{ problem: 'None is started, since this folder is not trusted. Run "ama permissions trust" or pass --trust.' }]
    : []),
  ...chooseServers(lsp || true, cwd, env).map(({ name, command, install }): Finding => {
    const missing = `${name}: not installed. ${install}`;
    return command ? `${name}: ${command.join(" ")}` : isRecord(lsp) ? { problem: missing } : missing;
  }),
];

const CHECKS: Readonly<Record<string, Check>> = {
  Configuration: configuration,
  Storage: storage,
  "Models and keys": keys,
  Permissions: (settings) => [
    ...summarize(permissionsFor(settings, "")),
    ...settings.rules.flatMap((rule): Finding[] => {
      const why = whyRefused(rule, COMMON_TOOLS);
      if (why) return [{ problem: `${why} ama does not start with it.`, exitCode: EXIT.config }];
      return idleRules([rule], COMMON_TOOLS).map((problem) => ({ problem }));
    }),
  ],
  Trust: trust,
  "Other agents' setups": otherAgents,
  Hooks: hooks,
  "MCP servers": mcpServers,
  "Language servers": languageServers,
  Proxy: proxy,
  Shell: shell,
  Sandbox: sandbox,
};

const asFinding = (error: unknown): Finding => ({
  problem: messageOf(error),
  exitCode: error instanceof AmaError ? error.exitCode : EXIT.failed,
});

export const command: Command = {
  about:
    "Shows what ama would start with in this folder, and each problem with its fix. It runs no hook and sends nothing.",
  usage: ["doctor"],
  flags: [...PERMISSION_FLAGS, PROFILE_FLAG],
  examples: ["ama doctor", "ama doctor --trust --sandbox"],
  async run(invocation) {
    const { args, console } = invocation;
    args.refuseWordsAfter("doctor", 0);
    const settings = await settingsFor(invocation);
    const lines = [`ama ${AMA_VERSION} on ${process.platform} ${process.arch}`];
    const problems: Exclude<Finding, string>[] = [];
    for (const [title, check] of Object.entries(CHECKS)) {
      lines.push("", title);
      for (const finding of await Promise.try(check, settings).catch((error: unknown) => [asFinding(error)])) {
        if (typeof finding !== "string") problems.push(finding);
        lines.push(typeof finding === "string" ? `  ${finding}` : `  ! ${finding.problem.replaceAll("\n", "\n    ")}`);
      }
    }
    lines.push("", problems.length ? `${count(problems.length, "problem")}, marked with "!".` : "No problems.");
    console.print(redact(lines.join("\n"), settings.credentials.secrets));
    return problems.find(({ exitCode }) => exitCode)?.exitCode;
  },
};
