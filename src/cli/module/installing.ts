import { existsSync } from "node:fs";
import { join } from "node:path";
import { isatty } from "node:tty";
import {
  type Installation,
  installAll,
  libInstallation,
  planNeeds,
} from "../../features/modules/authoring/install-needs.ts";
import { describeNeed } from "../../features/modules/authoring/needs.ts";
import { describeFailure, probe } from "../../features/modules/authoring/probe.ts";
import { buildStateOf, ENTRY, findUnits } from "../../features/modules/authoring/source-tree.ts";
import { activate, readBuilt, refuseFaults } from "../../features/modules/lifecycle.ts";
import { nameOf, readManifest } from "../../features/modules/manifest.ts";
import { type Offer, offerOf, packageIn, updateOf } from "../../features/modules/packages.ts";
import { listingText, listModules, statusOf, statusText } from "../../features/modules/status.ts";
import { reordered } from "../../features/modules/store.ts";
import { EXIT } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { displayPath } from "../../system/paths.ts";
import { shellQuote } from "../../system/processes/shell.ts";
import { usageError } from "../arguments.ts";
import { confirm } from "../confirm.ts";
import { compile } from "./authoring.ts";
import { agrees } from "./call.ts";
import type { ModuleInvocation } from "./context.ts";

const holdsPackage = (folder: string): boolean => existsSync(join(folder, "package.json"));

/** An installed module's name. Its folder will do as well. */
async function nameGiven({ word, place, folder }: ModuleInvocation, action: string): Promise<string> {
  if (!word) throw usageError(`Name the module, as in: ama module ${action} NAME. See: ama module list`);
  const all = await place().store.all();
  return all.has(word) ? word : ([...all].find(([, { path }]) => path === folder())?.[0] ?? word);
}

/** Says where an installed module is, when its name was given in place of its folder. */
export async function refuseName({ word, place, folder }: ModuleInvocation): Promise<void> {
  if (!word || holdsPackage(folder())) return;
  const { path, source } = (await place().store.all()).get(word) ?? {};
  if (path && !source && holdsPackage(path))
    throw usageError(`This takes a module's folder, and not its name. That of ${word} is ${shellQuote(path)}`);
}

async function provide({ console }: ModuleInvocation, installations: Installation[]): Promise<number> {
  const { lines, failed } = await installAll(installations);
  for (const line of lines) console.print(line);
  return failed ? EXIT.failed : EXIT.ok;
}

/** Installs a library for each module that declares it. */
async function installLib(context: ModuleInvocation, lib: string): Promise<number> {
  const { store } = context.place();
  const only = context.word && (await nameGiven(context, "install"));
  const installations: Installation[] = [];
  for (const [name, { build }] of await store.all()) {
    const manifest = await store.manifest(name, build).catch(() => undefined);
    const libs = manifest?.ama.env?.libs ?? [];
    const need = libs.find((each) => each.name === lib);
    if (need && (!only || only === name))
      installations.push(
        libInstallation(need, libs, { ...context.bench, home: store.home(name) }, context.args.text("registry")),
      );
  }
  if (!installations.length)
    throw usageError(`No installed module needs ${lib}. Install the module first. See: ama module list`);
  return provide(context, installations);
}

async function installNeeds(context: ModuleInvocation, name: string): Promise<number> {
  const { args, console, bench } = context;
  const { store } = context.place();
  const manifest = await store.manifest(name, (await store.find(name)).build);
  const plan = (): Installation[] => planNeeds(manifest, { ...bench, home: store.home(name) });
  const offered = args.has("needs") ? plan() : isatty(0) ? await Promise.try(plan).catch(() => []) : [];
  if (offered.length) console.print([...offered.map(({ fact }) => fact), `Into ${store.home(name)}`].join("\n"));
  await console.stdout.flush();
  const agreed = offered.length > 0 && (args.has("needs") || (await confirm("Install these?")));
  const exitCode = agreed ? await provide(context, offered) : EXIT.ok;
  const { needs = [], problem } = (await listModules(context.place())).find((each) => each.name === name) ?? {};
  for (const need of needs) console.print(describeNeed(need));
  if (problem) console.note(`${name} is disabled in this workspace. ${problem}`);
  return exitCode;
}

/** Undefined for a folder. A name has to be confirmed: it may be a slip for a folder's, and anybody's package. */
async function offerFor(context: ModuleInvocation): Promise<{ offer: Offer; asks: boolean } | undefined> {
  const { word = "", bench, args, folder, place } = context;
  const found = statIfExists(folder());
  if (found?.isFile()) return { offer: await offerOf(place().store, bench, { tarball: folder() }), asks: false };
  const wanted = (!found || args.has("registry")) && packageIn(word);
  if (wanted)
    return { offer: await offerOf(place().store, bench, { ...wanted, registry: args.text("registry") }), asks: true };
  if (args.has("registry")) throw usageError("--registry goes with a package's name, or with --lib.");
  return undefined;
}

export async function update(context: ModuleInvocation): Promise<number> {
  const { args, bench, console } = context;
  const name = await nameGiven(context, "update");
  const offer = await updateOf(context.place().store, bench, name, args.text("registry"));
  if (!offer.isInstalled && !(await agrees(context, [offer.question, ...offer.facts]))) return EXIT.failed;
  if (!offer.isInstalled) await offer.install();
  console.print(offer.isInstalled ? `${name} is up to date.` : `Updated ${name}. Running sessions now use it.`);
  return installNeeds(context, name);
}

export async function order({ console, place, words }: ModuleInvocation): Promise<undefined> {
  const { store, workspace } = place();
  if (words.length) await store.arrange(workspace, (panel) => reordered(panel, words));
  console.print(`The panel of ${workspace} has: ${(await store.panel(workspace)).join(", ") || "nothing"}.`);
}

export async function install(context: ModuleInvocation): Promise<number> {
  const { args, console, bench, word } = context;
  const { store, workspace } = context.place();
  const lib = args.text("lib");
  if (lib) return installLib(context, lib);
  if (word && args.has("needs") && (await store.all()).has(word)) return installNeeds(context, word);
  const { offer, asks } = (await offerFor(context)) ?? {};
  if (offer) {
    if (asks && !(await agrees(context, [offer.question, ...offer.facts]))) return EXIT.failed;
    await offer.install(workspace);
    console.print(`Installed ${offer.name}. It is shown in ${workspace}.`);
    return installNeeds(context, offer.name);
  }
  const folder = context.folder();
  const needsBuild = buildStateOf(folder) !== "current" && existsSync(join(folder, ENTRY));
  const built = await (needsBuild ? compile(context, folder) : readBuilt(folder));
  const was = (await store.all()).has(built.name);
  await refuseFaults(folder, built.name, bench);
  await activate(store, bench, built, workspace);
  const tools = built.manifest.ama.tools.map(({ name }) => name).join(", ") || "none";
  console.print(
    `${was ? `${built.name} was already installed, and` : `Installed ${built.name}. It`} is shown in ${workspace}. Its tools: ${tools}`,
  );
  if (folder === workspace) console.print(`To use it in a project, run there: ama module show ${built.name}`);
  return installNeeds(context, built.name);
}

export async function uninstall(context: ModuleInvocation): Promise<undefined> {
  const name = await nameGiven(context, "uninstall");
  const { store } = context.place();
  const { path, source } = await store.find(name);
  await store.remove(name);
  context.console.print(
    `Uninstalled ${name}, with its libraries and state.${source ? "" : ` Its source in ${path} stays.`}`,
  );
}

export const setShown =
  (shown: boolean) =>
  async (context: ModuleInvocation): Promise<undefined> => {
    const name = await nameGiven(context, shown ? "show" : "hide");
    const { store, workspace } = context.place();
    const changed = await store.setShown(name, workspace, shown);
    context.console.print(`${name} is ${changed ? "now" : "already"} ${shown ? "shown" : "hidden"} in ${workspace}.`);
  };

export async function list({ args, console, place, word }: ModuleInvocation): Promise<undefined> {
  if (word) throw usageError(`ama module list takes no name. See: ama module status ${word}`);
  const modules = await listModules(place());
  if (args.has("json")) console.json(modules, 2);
  else console.print(listingText(modules));
}

async function locate(context: ModuleInvocation): Promise<{ name: string; folder: string }> {
  const { store, workspace } = context.place();
  const name = context.word && (await nameGiven(context, "status"));
  const installed = name && (await store.all()).get(name);
  if (installed) return { name, folder: installed.path };
  if (!name || holdsPackage(context.folder()))
    return { name: nameOf(await readManifest(context.folder())), folder: context.folder() };
  const [unit] = await findUnits(workspace, name);
  return { name, folder: unit ?? (await store.find(name)).path };
}

export async function status(context: ModuleInvocation): Promise<undefined> {
  const { args, console, bench } = context;
  const { store, workspace } = context.place();
  const { name, folder } = await locate(context);
  const found = await statusOf(context.place(), name, folder, {
    install: `Run: ama module install ${shellQuote(displayPath(workspace, folder))}`,
    show: `Run: ama module show ${name}`,
    async loadProblem({ build }) {
      const manifest = await store.manifest(name, build);
      const { failure } = await probe(bench, { file: store.codeFile(name, build), manifest, folder, inspect: false });
      return failure && describeFailure(failure);
    },
  });
  if (args.has("json")) console.json(found, 2);
  else console.print(statusText(found));
}
