import { expect, test } from "bun:test";
import { join } from "node:path";
import { tempDir } from "../support/files.ts";
import { call } from "../support/wire.ts";
import { AMA, createWorld } from "../support/world.ts";

const DRIVE = `
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { lineLink, RpcClient } from "./rpc.mjs";

const ama = spawn(process.argv[2], ["--mode", "rpc", "--permission-mode", "full-auto"], { stdio: ["pipe", "pipe", "inherit"] });
const end = async () => void (await once(ama.stdin.end() && ama, "close"));
const client = new RpcClient(lineLink({ incoming: createInterface({ input: ama.stdout }), write: (line) => ama.stdin.write(line), end }));
await client.request("subscribe");
const { result } = await client.request("prompt", { message: "Go", wait: true });
console.log(JSON.stringify([result.text, client.view.items.map(({ kind }) => kind)]));
await client.close();
`;

test("the protocol builds for a browser with nothing of Bun or Node in it, and its client drives ama from Node", async () => {
  const imported: string[] = [];
  const { outputs } = await Bun.build({
    entrypoints: [join(import.meta.dir, "../../src/rpc/index.ts")],
    target: "browser",
    plugins: [
      {
        name: "spy",
        setup: (build) => void build.onResolve({ filter: /^(?:node:|bun\b)/ }, ({ path }) => void imported.push(path)),
      },
    ],
  });
  const code = await outputs[0]!.text();
  // Only `startSession` uses `process`.
  expect([imported, code.match(/\b(?:Bun|Buffer)\.\w+/g)]).toEqual([[], null]);
  const { runInNewContext } = await import("node:vm");
  runInNewContext(code.replace(/^export \{[^}]*\};?/m, ""), { TextEncoder, TextDecoder, URL });

  const folder = tempDir({ "rpc.mjs": code, "drive.mjs": DRIVE });
  const { cwd, env } = await createWorld({ script: [call("glob", { pattern: "*" }), { text: "Done." }] });
  const node = Bun.spawn(["node", join(folder, "drive.mjs"), AMA], { cwd, env, stderr: "inherit" });
  expect(await new Response(node.stdout).json()).toEqual(["Done.", ["prompt", "call", "reply"]]);
  expect(await node.exited).toBe(0);
});
