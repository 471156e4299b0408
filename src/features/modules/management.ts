import type { PluginSession } from "../../agent/plugin.ts";
import type { ToolContext, ToolResult } from "../../agent/tool.ts";
import type { Effects } from "../../permissions/needs.ts";
import { workspaceOf } from "../../settings/worktree.ts";
import { messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { realPath, resolvePath } from "../../system/paths.ts";
import { count } from "../../system/text.ts";
import { installAll, planNeeds } from "./authoring/install-needs.ts";
import { describeNeed } from "./authoring/needs.ts";
import type { Workbench } from "./authoring/probe.ts";
import { findUnits } from "./authoring/source-tree.ts";
import { activate, type Built, entryToReplace, installFacts, readBuilt, refuseFaults, toolList } from "./lifecycle.ts";
import type { RunningModules } from "./live/running.ts";
import type { ManagementTool } from "./management-tools.ts";
import { type Offer, offerOf, packageIn, updateOf } from "./packages.ts";
import {
  describeInstalled,
  type Listed,
  listingText,
  listModules,
  type Place,
  statusOf,
  statusText,
} from "./status.ts";
import { buildIdOf, reordered } from "./store.ts";

export type ManagementInput = Partial<Record<"name" | "unit" | "path" | "package", string> & { names: string[] }>;

/** What a call would do, worked out before it is judged. Making one changes nothing, and runs no module's code. */
export interface Plan {
  needs: Effects;
  /** Is called only when someone is to be asked. */
  facts?(): string[] | Promise<string[]>;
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
    const hidden = (await store.panel(workspace)).includes(name)
      ? ""
      : ` It is hidden here: call ${caller.session.preset === "diy" ? "diy_show" : "panels_show"}.`;
    return reading(() => `${name} is already installed. A change goes live with "ama module build".${hidden}`);
  }
  return {
    needs: {
      reason: `Install the module ${[name, manifest.version].filter(Boolean).join(" ")} on this machine?`,
      subject: folder,
    },
    facts: () => [
      ...installFacts(folder, manifest, Boolean(code.client), Boolean(before)),
      `It is shown in ${workspace}`,
    ],
    async run() {
      await refuseFaults(folder, name, benchOf(caller));
      await activate(store, benchOf(caller), built, workspace);
      return outcome(`Installed ${name}, and showed it in this workspace.`, name, caller);
    },
  };
}

/** `offer` is asked for only once the call has got past the rules, since that may contact a registry. */
function installPackage(subject: string, question: string, offer: () => Promise<Offer>, caller: Caller): Plan {
  const { workspace } = placeOf(caller);
  let offered: Promise<Offer> | undefined;
  return {
    needs: { reason: question, subject },
    async facts() {
      offered ??= offer();
      const { question: exact, facts } = await offered;
      return [...(exact === question ? [] : [exact]), ...facts, `It is shown in ${workspace}`];
    },
    async run() {
      const { name, install } = await (offered ?? offer());
      await install(workspace);
      return outcome(`Installed ${name}, and showed it in this workspace.`, name, caller);
    },
  };
}

async function installFrom({ path, package: word }: ManagementInput, caller: Caller): Promise<Plan> {
  const [{ store }, bench] = [caller.running, benchOf(caller)];
  if (!path === !word) throw new Error("Give either path or package.");
  if (word) {
    const wanted = packageIn(word);
    if (!wanted) throw new Error(`"${word}" is not a package's name. For a folder or a tarball, give path.`);
    return installPackage(
      word,
      `Install the package ${word} as a module?`,
      () => offerOf(store, bench, wanted),
      caller,
    );
  }
  const real = realPath(resolvePath(caller.ctx.cwd, path ?? "", caller.ctx.env));
  if (!statIfExists(real)?.isFile()) return install(await readBuilt(real), caller);
  const offer = await offerOf(store, bench, { tarball: real });
  return installPackage(real, offer.question, async () => offer, caller);
}

async function update(name: string, caller: Caller): Promise<Plan> {
  const offer = await updateOf(caller.running.store, benchOf(caller), name);
  if (offer.isInstalled) return reading(() => `${name} is up to date.`);
  return {
    needs: { reason: offer.question, subject: name },
    facts: () => offer.facts,
    async run() {
      await offer.install();
      return outcome(`Updated ${name}.`, name, caller);
    },
  };
}

/** With `first` it reorders the panel, and without it clears it. */
async function arrange(first: string[] | undefined, caller: Caller): Promise<Plan> {
  const { store, workspace } = placeOf(caller);
  const before = await store.panel(workspace);
  const after = first ? reordered(before, first) : [];
  const told = after.length ? `The panel has: ${after.join(", ")}.` : "The panel is empty.";
  if (Bun.deepEquals(before, after)) return reading(() => `Nothing had to change. ${told}`);
  return {
    needs: { reason: `${first ? "Reorder" : "Clear"} the panel of ${workspace}?`, subject: workspace },
    facts: () => [
      `Now: ${before.join(", ")}`,
      first ? `After: ${after.join(", ")}` : "The agent loses their tools here, and they stay installed",
    ],
    async run() {
      // What has been shown since the question was put stays.
      await store.arrange(workspace, (panel) =>
        first ? reordered(panel, first) : panel.filter((name) => !before.includes(name)),
      );
      await caller.running.sync();
      return { content: told };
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
    facts: () => [
      shown
        ? "Its code runs inside ama here, and its card is in /panel"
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
  const { source, path } = await store.find(name);
  const shownIn = Object.values((await store.read()).panels).filter((panel) => panel.includes(name));
  return {
    needs: { reason: `Uninstall the module ${name} from this machine?`, subject: name },
    facts: async () => [
      `It leaves ${count(shownIn.length, "workspace")}, with its tools: ${toolList((await installed(name, caller)).tools)}`,
      `Its libraries and its state in ${store.home(name)} are deleted`,
      ...(source ? [] : [`Its source in ${path} stays`]),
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
    facts: () => [...installations.map(({ fact }) => fact), `Into ${home}, and no install script is run`],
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
export async function planCall(tool: ManagementTool, input: ManagementInput, caller: Caller): Promise<Plan> {
  const { name = "", unit = "", names = [] } = input;
  const planners: Record<ManagementTool, () => Plan | Promise<Plan>> = {
    modules_list: () => reading(() => list(caller)),
    modules_install: () => installFrom(input, caller),
    modules_update: () => update(name, caller),
    modules_install_needs: () => installNeeds(name, caller),
    modules_uninstall: () => uninstall(name, caller),
    panels_show: () => setShown(name, true, caller),
    panels_hide: () => setShown(name, false, caller),
    panels_order: () => arrange(names, caller),
    panels_clear: () => arrange(undefined, caller),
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
