import { expect } from "bun:test";
import { join } from "node:path";
import { importUserCode } from "../../src/cli/user-code.ts";
import { bundle } from "../../src/features/modules/authoring/bundle.ts";
import { readBuilt } from "../../src/features/modules/lifecycle.ts";
import { readManifest } from "../../src/features/modules/manifest.ts";
import { ModuleStore } from "../../src/features/modules/store.ts";
import type { ConversationOptions } from "../../src/runtime/conversation.ts";
import type { Overrides } from "../../src/settings/settings.ts";
import { type Files, writeFiles } from "./files.ts";
import { until } from "./wait.ts";
import { createWorld, type WorldOptions } from "./world.ts";

type World = Awaited<ReturnType<typeof createWorld>>;

export const packageOf = (name: string, ama: object, more: object = {}) => ({
  name,
  version: "1.0.0",
  peerDependencies: { "ama-agent": ">=0.1.0" },
  ama,
  ...more,
});

/** A module with one tool, `NAME_get` unless `tool` says otherwise, whose answer is the expression `answer`. */
export function reader(
  name: string,
  answer: string,
  { before = "", members = "", tool = `${name}_get`, ama = {} } = {},
) {
  return {
    "package.json": packageOf(name, { tools: [{ name: tool }], ...ama }),
    "src/host.ts": `import { existsSync, watch, writeFileSync } from "node:fs";
      import { libInstallCommand } from "ama-agent/module";
      export async function mount(deps) {
        const when = async (file) => { while (!existsSync(deps.workspace + "/" + file)) await Bun.sleep(5); };
        ${before}
        return { registerTools: () => [{ name: "${tool}", description: "Get it.", execute: async () => ${answer} }], ${members} };
      }`,
  };
}

/** A reader whose tool gives `{ n: 7 }`, with a client. */
export function withClient(name: string, client: string, { css = "", oldest = "0.2.0", ...host }: any = {}) {
  const files = reader(name, "({ n: 7 })", host);
  return {
    ...files,
    "package.json": { ...files["package.json"], peerDependencies: { "ama-agent": `>=${oldest}` } },
    "src/client.tsx": client,
    ...(css && { "src/client.module.css": css }),
  };
}

/** Ships the version in the workspace's `version` file to `to`, and waits while there is a file `hold`. */
export const SHIP = {
  "package.json": packageOf("ship", {
    tools: [{ name: "ship", writes: true }, { name: "ship_unclaimed", writes: true }, { name: "ship_slowly" }],
  }),
  "src/host.ts": `import { appendFileSync, existsSync, readFileSync } from "node:fs";
    import { sessionIdOf } from "ama-agent/module";
    export function mount(deps) {
      const path = (name) => deps.workspace + "/" + name;
      const read = (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : "");
      const hold = async (signal) => { while (existsSync(path("hold")) && !signal.aborted) await Bun.sleep(5); };
      const parameters = { type: "object", properties: { to: { type: "string" }, confirm: { type: "boolean" }, anonymous: { type: "boolean" } } };
      const runs = deps.longTasks.create({
        key: "slow",
        async run({ payload, onStep, signal }) { onStep({ kind: "start", text: "Uploading" }); await hold(signal); return payload; },
        outcome: (to) => ({ state: to === "vault" ? "needs-login" : "ok", text: "Reached " + to }),
        view: (run) => ({ label: "Ship to " + run.payload }),
      });
      async function execute({ to, confirm }, { signal }) {
        if (!confirm) return "Would ship to " + to;
        appendFileSync(path("shipped"), to + "\\n");
        await hold(signal);
        if (to === "moon") throw new Error("No route to the moon");
        return "Shipped to " + to;
      }
      return {
        longTasks: runs,
        registerTools: () => [
          { name: "ship", description: "Ship.", parameters, execute },
          { name: "ship_unclaimed", description: "Ship.", parameters, execute },
          { name: "ship_slowly", description: "Ship as a task.", parameters, execute: ({ to, anonymous }, exec) =>
            runs.start({ payload: to, session: anonymous ? undefined : (sessionIdOf(exec) ?? undefined) }).id },
        ],
        needsApproval({ name, args }) {
          if (name !== "ship") return undefined;
          if (args.to === "elsewhere") return { kind: "deny", reason: "That is another project" };
          if (args.to === "bug") throw new Error("Oops");
          if (!args.confirm) return { kind: "read" };
          return { kind: "ask", question: { en: "Ship it?", zh: "发布吗？" }, fallback: { en: "It ships.", zh: "将发布。" } };
        },
        approvalDetail: ({ args }) =>
          args.to === "vague" ? undefined : read("version") ? ["Version " + read("version"), { en: "To " + args.to, zh: "到 " + args.to }] : { blocked: "There is no version" },
        card: () => ({
          title: "Shipping",
          facts: [{ label: "Shipped", value: read("shipped").trim() || "nothing" }],
          buttons: [
            { id: "go", label: "Ship now", tool: "ship", args: { to: "prod", confirm: true } },
            { id: "moon", label: "Ship far", tool: "ship", args: { to: "moon", confirm: true } },
            { id: "slow", label: "Ship slowly", tool: "ship_slowly", args: { to: "prod" } },
          ],
        }),
      };
    }`,
};

/** A world whose user writes modules, in `mods/` beside the workspace. */
export function withModules<W extends Pick<World, "root" | "run" | "cwd" | "dataDir">>(world: W) {
  const folderOf = (name: string) => join(world.root, "mods", name);
  const module = (...args: string[]) => world.run(["module", ...args]);
  const write = (name: string, files: Files) => {
    writeFiles(folderOf(name), files);
    return folderOf(name);
  };
  const succeed = async (...args: string[]) => {
    const ran = await module(...args);
    expect(ran).toMatchObject({ code: 0 });
    return ran;
  };
  /** Without the checks, which a module that is meant to misbehave would not pass. */
  const install = async (name: string, files: Files) => {
    const folder = write(name, files);
    expect(await bundle(folder, await readManifest(folder), join(folder, "dist"))).toEqual([]);
    const built = await readBuilt(folder);
    const store = new ModuleStore(world.dataDir);
    const build = store.keep(built.manifest, built.code);
    await store.update(built.name, () => ({ path: folder, build }), world.cwd);
  };
  const rebuild = (name: string, files: Files) => succeed("build", write(name, files));
  return { ...world, folderOf, module, write, succeed, install, rebuild };
}

export async function moduleWorld(options: WorldOptions = {}) {
  const world = withModules(await createWorld(options));

  /** A session in this process, in default mode, with someone to ask. */
  async function open(overrides: Overrides = {}, more: Partial<ConversationOptions> = {}) {
    const opened = await world.open(
      { importUserCode, permissionMode: "default", ...overrides },
      { attendance: "ask", frontEnd: "rpc", ...more },
    );
    const asked = () => opened.events.filter((event) => event.type === "permission_request");
    const question = (index = 0) => until(() => asked()[index]);
    const answer = async (index: number, decision: "allow" | "deny", note?: string) => {
      const request = await question(index);
      opened.conversation.services.attendant.answerApproval(request.requestId, { decision, note });
      return request;
    };
    return { ...opened, asked, question, answer, tasks: opened.conversation.services.tasks };
  }
  return { ...world, open };
}

export async function shipWorld(options: WorldOptions = {}) {
  const world = await moduleWorld({ ...options, files: { version: "7", shipped: "", ...options.files } });
  await world.install("ship", SHIP);
  return world;
}
