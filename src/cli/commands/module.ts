import { ModuleStore } from "../../features/modules/store.ts";
import { userDirs } from "../../settings/dirs.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { realPath, resolvePath } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { usageError } from "../arguments.ts";
import type { Command } from "../command.ts";
import { build, check, create, sync } from "../module/authoring.ts";
import { call } from "../module/call.ts";
import type { ModuleInvocation } from "../module/context.ts";
import { install, list, order, refuseName, setShown, status, uninstall, update } from "../module/installing.ts";
import { publish } from "../module/publish.ts";

const ACTIONS = {
  new: create,
  sync,
  check,
  build,
  call,
  install,
  update,
  uninstall,
  list,
  show: setShown(true),
  hide: setShown(false),
  order,
  status,
  publish,
};
type Action = keyof typeof ACTIONS;

const TAKE_A_PATH: Action[] = ["sync", "check", "build", "install", "publish"];

const ACTIONS_BY_FLAG: Readonly<Record<string, Action[]>> = {
  only: ["check"],
  json: ["check", "call", "list", "status", "publish"],
  yes: ["call", "install", "update"],
  needs: ["install"],
  lib: ["install"],
  registry: ["install", "update"],
};

export const command: Command = {
  about: "Makes, checks and installs modules: folders with tools, approvals, long tasks and a card.",
  usage: [
    "module new NAME           scaffolds a working module in ./NAME",
    "module sync [PATH]        writes src/declared-tools.ts from package.json, and the types for an editor",
    "module check [PATH]       names each fault, its line and its fix",
    "module build [PATH]       writes dist/; an installed module goes live at once",
    "module call TOOL [JSON]   runs one tool with no model",
    "module install [WHAT]     checks and installs a folder, a .tgz or a package, and shows it here",
    "module update NAME        fetches a package again",
    "module uninstall NAME     removes it, with its libraries and state",
    "module list               lists what is installed",
    "module show | hide NAME   its card and tools, in this workspace",
    "module order NAME...      puts these cards first",
    "module status NAME        says where it stands, and the next step",
    "module publish [PATH]     a dry run: says what would be published",
  ],
  flags: [
    ["--only <check>", "check: contracts, source, kit, style or markers"],
    ["--yes", "call, install, update: go ahead without asking"],
    ["--json", "check, call, list, status, publish: print JSON"],
    ["--needs", "install: also the libraries and plugins that it lacks, without asking"],
    ["--lib <name>", "install: only this library, for the modules that need it"],
    ["--registry <url>", "install, update: where to get the package or the library"],
  ],
  examples: [
    "ama module new deploys",
    "ama module check deploys --only contracts --json",
    "ama module install deploys",
    "ama module sync deploys && ama module build deploys",
    `ama module call deploys_note '{"text": "Frozen", "confirm": true}' --yes`,
    "ama module order deploys",
    "ama module install @acme/on-call@2 && ama module update on-call",
    "ama module status deploys",
    "cd ../other-project && ama module show deploys",
    "ama module hide deploys",
    "ama module publish deploys",
    "ama module uninstall deploys",
  ],
  async run(invocation) {
    const { args, cwd, env } = invocation;
    const [action, word, ...surplus] = args.action("module", Object.keys(ACTIONS) as Action[], "list");
    if (action === "call" && surplus.length > 1)
      throw usageError("Put the tool's arguments, which are JSON, in quotes.");
    if (surplus.length && action !== "call" && action !== "order")
      throw usageError(`ama module ${action} takes one module at a time. See: ama module --help`);
    const misplaced = Object.entries(ACTIONS_BY_FLAG).find(
      ([flag, actions]) => args.has(flag) && !actions.includes(action),
    );
    if (misplaced) throw usageError(`--${misplaced[0]} goes with ${misplaced[1].join(", ")}, and not with ${action}.`);
    const { data } = userDirs(env);
    const workspace = realPath(cwd);
    const processes = new ProcessRunner();
    const context: ModuleInvocation = {
      ...invocation,
      word,
      words: word === undefined ? [] : [word, ...surplus],
      bench: { processes, env, workspace },
      hasStore: data !== undefined,
      folder: () => realPath(resolvePath(cwd, word ?? ".", env)),
      place() {
        if (!data) throw new AmaError(EXIT.config, "There is no folder for modules. Set HOME or AMA_DATA_DIR.");
        return { store: new ModuleStore(data), workspace, env };
      },
    };
    try {
      if (data && TAKE_A_PATH.includes(action) && !args.has("needs") && !args.has("lib")) await refuseName(context);
      return await ACTIONS[action](context);
    } finally {
      await processes.dispose();
    }
  },
};
