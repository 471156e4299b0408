// Run by engine.test.ts in a process of its own, so that whatever is left at the end is this engine's.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { Conversation } from "../../src/runtime/conversation.ts";
import { Engine } from "../../src/runtime/engine.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { joinConversation } from "../support/clients.ts";

const { root, tenants } = JSON.parse(process.argv[2]!);

const timers = new Set<any>();
for (const name of ["setTimeout", "setInterval"] as const) {
  const start: any = globalThis[name];
  globalThis[name] = ((...args: unknown[]) => {
    const timer = start(...args);
    timers.add(Object.assign(timer, { stack: new Error().stack }));
    return timer;
  }) as any;
}
const listeners = () => process.eventNames().flatMap((name) => process.listeners(name as any).map(() => String(name)));
const linkOf = (path: string) => Promise.try(() => readlinkSync(path)).catch(() => "");
const openFiles = () => Promise.all(readdirSync("/proc/self/fd").map((fd) => linkOf(`/proc/self/fd/${fd}`)));
const pipes = async () => (await openFiles()).filter((file) => file.startsWith("pipe:"));
const children = () =>
  readdirSync("/proc/self/task").flatMap((id) =>
    readFileSync(`/proc/self/task/${id}/children`, "utf8").split(" ").filter(Boolean),
  );
const before = { listeners: listeners(), pipes: await pipes() };

const engine = new Engine({ env: process.env });
const reports = await Promise.all(
  tenants.map(async ({ tag, folder, mode, maxTurns }: any) => {
    const env = { ...process.env, MOCK_KEY: `sk-key-of-${tag}-0123456789`, TENANT: tag };
    const settings = await loadSettings(join(root, folder), env, {
      permissionMode: mode,
      limits: { maxTurns },
      model: `mock/${tag}`,
    });
    const client = joinConversation(new Conversation({ engine, frontEnd: "rpc", settings }));
    const heard: unknown[] = [];
    client.listen((event) => void heard.push(event));
    await client.request("subscribe");
    await client.request("open");
    const { result } = await client.request("prompt", { message: tag, wait: true });
    const tags = [...new Set(JSON.stringify([heard, await client.request("get_tasks")]).match(/tenant\d+/g))];
    return { result, tags, state: client.view.state };
  }),
);
const childrenAtWork = children().length;
await engine.dispose();
await new Promise(setImmediate);

const left = {
  children: children(),
  timers: [...timers].filter((timer) => !timer._destroyed).map(({ stack }) => stack),
  listeners: listeners().slice(before.listeners.length),
  files: [
    ...(await openFiles()).filter((file) => file.startsWith(root)),
    ...(await pipes()).filter((pipe) => !before.pipes.includes(pipe)),
  ],
};
console.log(JSON.stringify({ reports, childrenAtWork, left }));
