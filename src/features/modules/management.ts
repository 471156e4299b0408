import type { PluginSession } from "../../agent/plugin.ts";
import type { ToolContext, ToolResult } from "../../agent/tool.ts";
import type { Effects } from "../../permissions/needs.ts";
import { workspaceOf } from "../../settings/worktree.ts";
import { messageOf } from "../../system/errors.ts";
import { realPath, resolvePath } from "../../system/paths.ts";
import { count } from "../../system/text.ts";
import { installAll, planNeeds } from "./authoring/install-needs.ts";
import { describeNeed } from "./authoring/needs.ts";
import type { Workbench } from "./authoring/probe.ts";
import { findUnits } from "./authoring/source-tree.ts";
import { activate, type Built, entryToReplace, readBuilt } from "./lifecycle.ts";
import type { ManagementTool } from "./management-tools.ts";
import type { RunningModules } from "./running.ts";
import {
  describeInstalled,
  type Listed,
  listingText,
  listModules,
  type Place,
  statusOf,
  statusText,
} from "./status.ts";
import { buildIdOf } from "./store.ts";

/** What a call would do, worked out before it is judged. Making one changes nothing, and runs no module's code. */
export interface Plan {
  needs: Effects;
  facts?: string[];
  run(): Promise<ToolResult>;
}

interface Caller {
  running: RunningModules;
  session: PluginSession;
  ctx: ToolContext;
}

const placeOf = ({ running, session, ctx }: Caller): Place => ({
  store: running.store,
  workspace: workspaceOf(session),
  env: ctx.env,
});

const benchOf = ({ session, ctx }: Caller): Workbench => ({
  processes: session.services.processes,
  workspace: session.root.cwd,
  env: ctx.env,
  signal: ctx.signal,
});

const reading = (content: () => string | Promise<string>): Plan => ({
  needs: { permission: "read" },
  run: async () => ({ content: await content() }),
});

/** Choosing the `diy` preset is the user's consent. Plan mode and rules still hold. */
const consented = (plan: Plan): Plan => ({ ...plan, needs: { ...plan.needs, consent: "given" } });

const toolList = (tools: { name: string; writes?: boolean }[]): string =>
  tools.map(({ name, writes }) => name + (writes ? " (writes)" : "")).join(", ") || "none";

const installed = async (name: string, caller: Caller): Promise<Listed> =>
  describeInstalled(placeOf(caller), name, await caller.running.store.find(name));

/** How a module stands in this session, once the record has been followed. */
async function outcome(done: string, name: string, caller: Caller): Promise<ToolResult> {
  await caller.running.sync();
  const problem = caller.running.slot(name)?.problem;
  if (problem) return { content: `${done} But it cannot be used: ${problem}`, isError: true };
  const { tools, needs } = await installed(name, caller);
  const missing = needs.filter(({ ready }) => !ready);
  const advice = missing.some(({ kind }) => kind !== "command")
    ? ["Call modules_install_needs for its libraries and plugins."]
    : [];
  return { content: [`${done} Its tools: ${toolList(tools)}.`, ...missing.map(describeNeed), ...advice].join("\n") };
}

async function install(built: Built, caller: Caller): Promise<Plan> {
  const { name, folder, manifest, code } = built;
  const { store, workspace } = placeOf(caller);
  const before = await entryToReplace(store, built);
  if (before?.path === folder && before.build === buildIdOf(manifest, code)) {
    const hidden = before.shownIn.includes(workspace)
      ? ""
      : ` It is hidden here: call ${caller.session.preset === "diy" ? "diy_show" : "panels_show"}.`;
    return reading(() => `${name} is already installed. A change goes live with "ama module build".${hidden}`);
  }
  return {
    needs: {
      reason: `Install the module ${[name, manifest.version].filter(Boolean).join(" ")} on this machine?`,
      subject: folder,
    },
    facts: [
      `From ${folder}`,
      "Its code runs inside ama, with all your rights",
      `Its tools: ${toolList(manifest.ama.tools)}`,
      `It is shown in ${workspace}`,
      ...(before ? ["It replaces the installed build, wherever that is shown"] : []),
    ],
    async run() {
      await activate(store, benchOf(caller), built, workspace);
      return outcome(`Installed ${name}, and showed it in this workspace.`, name, caller);
    },
  };
}

async function setShown(name: string, shown: boolean, caller: Caller): Promise<Plan> {
  const { store, workspace } = placeOf(caller);
  const module = await installed(name, caller);
  if (module.shown === shown)
    return reading(() => `${name} is already ${shown ? "shown" : "hidden"} in this workspace.`);
  return {
    needs: { reason: `${shown ? "Show" : "Hide"} the module ${name} in ${workspace}?`, subject: name },
    facts: [
      shown
        ? "Its code runs whenever ama starts here, and its card is in /panel"
        : "Its card leaves /panel, and it stays installed",
      `${shown ? "The agent gets" : "The agent loses"} its tools: ${toolList(module.tools)}`,
    ],
    async run() {
      await store.setShown(name, workspace, shown);
      if (shown) return outcome(`${name} is now shown in this workspace.`, name, caller);
      await caller.running.sync();
      return { content: `${name} is now hidden in this workspace.` };
    },
  };
}

async function uninstall(name: string, caller: Caller): Promise<Plan> {
  const { store } = caller.running;
  const { shownIn, path } = await store.find(name);
  return {
    needs: { reason: `Uninstall the module ${name} from this machine?`, subject: name },
    facts: [
      `It leaves ${count(shownIn.length, "workspace")}, with its tools: ${toolList((await installed(name, caller)).tools)}`,
      `Its libraries and its state in ${store.home(name)} are deleted`,
      `Its source in ${path} stays`,
    ],
    async run() {
      await store.remove(name);
      await caller.running.sync();
      return { content: `Uninstalled ${name}.` };
    },
  };
}

async function installNeeds(name: string, caller: Caller): Promise<Plan> {
  const { running, session } = caller;
  const manifest = await running.store.manifest(name, (await running.store.find(name)).build);
  const home = running.store.home(name);
  const installations = planNeeds(manifest, { ...benchOf(caller), home, env: session.services.commandEnv });
  const report = async (): Promise<string[]> => (await installed(name, caller)).needs.map(describeNeed);
  if (!installations.length)
    return reading(async () => ["There is nothing that ama can install.", ...(await report())].join("\n"));
  return {
    needs: { reason: `Install what the module ${name} needs?`, subject: name },
    facts: [...installations.map(({ fact }) => fact), `Into ${home}, and no install script is run`],
    async run() {
      const { lines, failed } = await installAll(installations);
      void running.refreshCards();
      return { content: [...lines, ...(await report())].join("\n"), isError: failed };
    },
  };
}

async function unitFolder(unit: string, { session }: Caller): Promise<string> {
  const [folder, ...others] = await findUnits(session.root.cwd, unit);
  if (others.length)
    throw new Error(
      `Several folders hold a module named ${unit}: ${[folder, ...others].join(", ")}. Rename all but one.`,
    );
  if (!folder)
    throw new Error(
      `This workspace has no module named "${unit}". Give its name and not a path, or run: ama module new NAME`,
    );
  return folder;
}

async function showUnit(unit: string, caller: Caller): Promise<Plan> {
  const folder = await unitFolder(unit, caller);
  if ((await caller.running.store.all()).get(unit)?.path !== folder)
    throw new Error(`${unit} is not installed. Call diy_install.`);
  return setShown(unit, true, caller);
}

async function unitStatus(unit: string, caller: Caller): Promise<string> {
  const { running } = caller;
  const folder = await unitFolder(unit, caller);
  const status = await statusOf(placeOf(caller), unit, folder, {
    install: "Call diy_install.",
    show: "Call diy_show.",
    // A hidden module is not run to find out. It loaded when it was installed.
    loadProblem: async () => running.slot(unit)?.problem,
  });
  return statusText(status);
}

async function list(caller: Caller): Promise<string> {
  const modules = await listModules(placeOf(caller));
  return listingText(
    modules.map((each) => ({ ...each, problem: each.problem ?? caller.running.slot(each.name)?.problem })),
  );
}

/** Where the consequence cannot be told, nobody is asked: the model is given the reason. */
export async function planCall(tool: ManagementTool, input: Record<string, string>, caller: Caller): Promise<Plan> {
  const { name = "", unit = "", path = "" } = input;
  const planners: Record<ManagementTool, () => Plan | Promise<Plan>> = {
    modules_list: () => reading(() => list(caller)),
    modules_install: async () =>
      install(await readBuilt(realPath(resolvePath(caller.ctx.cwd, path, caller.ctx.env))), caller),
    modules_install_needs: () => installNeeds(name, caller),
    modules_uninstall: () => uninstall(name, caller),
    panels_show: () => setShown(name, true, caller),
    panels_hide: () => setShown(name, false, caller),
    diy_install: async () => consented(await install(await readBuilt(await unitFolder(unit, caller)), caller)),
    diy_show: async () => consented(await showUnit(unit, caller)),
    diy_status: () => reading(() => unitStatus(unit, caller)),
  };
  try {
    return await planners[tool]();
  } catch (error) {
    // A mistake to correct, and not a refusal: the call runs only to report it.
    return { needs: { permission: "read" }, run: async () => ({ content: messageOf(error), isError: true }) };
  }
}
