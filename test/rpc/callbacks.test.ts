import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { startSession } from "ama-agent/rpc";
import { startRpc } from "../support/rpc.ts";
import { toolPlugin } from "../support/sdk.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";
import { AMA, createWorld } from "../support/world.ts";

const DONE = { text: "Done." };

test("a client that leaves during its own tool's call fails that call, and the log can be continued", async () => {
  const world = await createWorld({ script: [call("deploy"), DONE, DONE] });
  const rpc = startRpc(world);
  await rpc.call("set_callbacks", { tools: [{ name: "deploy" }] });
  await rpc.call("prompt", { message: "Go" });
  await rpc.next("callback_request");
  expect((await rpc.end()).code).toBe(0);
  expect((await world.print("And now?", ["-c"])).code).toBe(0);
  expect(toolResults(world.requests.at(-1)!)).toEqual([expect.stringContaining("has gone. It may or may not")]);
});

test("a call does not run when the client whose hook guards it has left", async () => {
  const world = await createWorld({ script: [call("write", { path: "a", content: "A" }), DONE] });
  const rpc = startRpc(world, ["--permission-mode", "bypass"]);
  await rpc.call("set_callbacks", { hooks: ["PreToolUse"] });
  const result = rpc.ask("Go");
  await rpc.next("callback_request");
  await rpc.end();
  expect([(await result).stopReason, existsSync(join(world.cwd, "a"))]).toEqual(["aborted", false]);
});

test("callbacks replace those before, outlast a new session, and are refused whole when one is wrong", async () => {
  const world = await createWorld({ script: [DONE] });
  const rpc = startRpc(world, ["--tools", "read"]);
  const names = async () => (await rpc.call("get_tools")).tools.map(({ name }: any) => name);
  await rpc.call("set_callbacks", { tools: [{ name: "one" }] });
  expect((await rpc.send("set_callbacks", { hooks: ["PreTooluse"] })).error).toContain("Did you mean");
  expect((await rpc.send("set_callbacks", { tools: [{ name: "a" }, { name: "bash" }] })).error).toContain("already");
  expect(await names()).toEqual(["read"]);
  await rpc.call("set_callbacks", { tools: [{ name: "two" }] });
  await rpc.call("new_session");
  await rpc.call("set_callbacks", { tools: [{ name: "three" }] });
  await rpc.call("new_session");
  await rpc.ask("Go");
  expect(toolNames(world.requests[0]!)).toEqual(["read", "three"]);
  expect((await rpc.send("callback_response", { requestId: "none" })).error).toContain("No request");
});

test("an answer to a permission_request may change the input", async () => {
  const world = await createWorld({ script: [call("bash", { command: "touch a" }), DONE] });
  const rpc = startRpc(world);
  const result = rpc.ask("Go");
  const { requestId } = await rpc.next("permission_request");
  await rpc.call("permission_response", { requestId, decision: "allow", input: { command: "touch b" } });
  await result;
  expect(["a", "b"].map((name) => existsSync(join(world.cwd, name)))).toEqual([false, true]);
});

test("the typed client says why it could not start, and fails a prompt whose ama has died", async () => {
  const { cwd, env, tmp, root } = await createWorld({ script: [call("huge"), call("die")] });
  const options = { cwd, env, command: AMA, userFiles: true };
  await expect(startSession({ ...options, command: join(root, "none") })).rejects.toThrow("Install ama");
  await expect(startSession({ ...options, cwd: join(tmp ?? root, "none") })).rejects.toThrow("is not a folder");
  await expect(startSession({ ...options, config: { defaultModle: "a/b" } })).rejects.toThrow(
    /^startSession: .*"defaultModel"/s,
  );
  await expect(startSession({ ...options, model: "nobody/m" })).rejects.toThrow("nobody");

  const pidFile = join(root, "pid");
  const tools = [
    toolPlugin("huge", { execute: () => ({ success: true, content: "x".repeat(33 * 2 ** 20) }) }),
    toolPlugin("die", {
      async execute() {
        process.kill(Number(await Bun.file(pidFile).text()), "SIGKILL");
        return { success: true, content: "" };
      },
    }),
  ];
  const session = await startSession({
    ...options,
    tools,
    command: ["sh", "-c", 'echo $$ >"$0"; exec "$@"', pidFile, AMA],
  });
  await expect(session.prompt("Go")).rejects.toThrow("process has ended");
  await session.dispose();
});
