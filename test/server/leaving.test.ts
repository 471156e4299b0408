import { expect, test } from "bun:test";
import { jsonLines, writeFiles } from "../support/files.ts";
import { ARMED, startAma } from "../support/interface.ts";
import { byPrompt, serverWorld } from "../support/server.ts";
import { call } from "../support/wire.ts";

const TOUCH = call("bash", { command: "touch a" });

test("/detach and /quit work beside an open dialog, and leave its request waiting", async () => {
  const world = await serverWorld({ script: byPrompt({ Go: [TOUCH] }) });
  for (const [args, command] of [
    [["Go"], "/detach"],
    [["attach"], "/quit"],
  ] as const) {
    const terminal = startAma(world as any, [...args]);
    await terminal.see(ARMED);
    terminal.enter(command);
    await terminal.see("It stays in the server");
    await terminal.child.exited;
    expect(await world.jobs()).toMatchObject([{ state: "waiting", requests: [{ toolName: "bash" }] }]);
  }
});

test("/detach does not silently end the background command that an idle conversation waits for", async () => {
  const world = await serverWorld({
    script: byPrompt({ Go: [call("bash", { command: "sleep 20", background: true })] }),
  });
  const terminal = startAma(world as any, ["Go", "--permission-mode", "full-auto"]);
  await terminal.see(/Done\.[\s\S]*Ask anything/);
  terminal.enter("/detach");
  await terminal.see(/cannot move[\s\S]*sleep 20/);
  await terminal.see(/Ask anything/);
  expect(world.address()).toBeUndefined();
});

test("the Notification hook hears of a request once, however often its job is loaded", async () => {
  const world = await serverWorld({ script: byPrompt({ Go: [TOUCH] }) });
  const hooks = [{ type: "command", command: "cat >> heard; echo >> heard" }];
  writeFiles(world.configDir, { "hooks.json": { hooks: { Notification: [{ hooks }] } } });
  const id = await world.detach("Go");
  await world.jobIn("waiting", id);
  await world.unloaded();
  await world.ama(["jobs", "approve", id]);
  await world.ama(["jobs", "wait", id]);
  await world.unloaded();
  const kinds = jsonLines(world.read("heard")).map(({ notification }) => notification.kind);
  expect(kinds).toEqual(["approval", "settled"]);
});
