import { expect, test } from "bun:test";
import { call } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const REQUEST = ["SystemTransform", "ToolDefinition", "MessagesTransform", "ChatParams", "ChatHeaders"];
const BEFORE_VERDICT = ["PreToolUse", "CommandExecuteBefore", "ShellEnv"];

test("each event that a program can hook is fired, in its place", async () => {
  const long = "word ".repeat(30_000);
  const script = [call("bash", { command: "ls" }), call("bash", { command: "touch x" }), { text: long }];
  const world = await createWorld({ script: () => script.shift() ?? { text: "Done." } });
  const turn = (...more: string[]) => ["StepStart", ...REQUEST, ...more, "StepFinish"];
  const run = [
    ...["SessionStart", "ChatMessage"],
    ...turn(...BEFORE_VERDICT, "PostToolUse"),
    ...turn(...BEFORE_VERDICT, "PermissionAsk", "PermissionDenied"),
    ...turn("TextComplete"),
    ...["Stop", "SessionStop"],
  ];
  const later = ["PreCompact", "SessionCompacting", "PostCompact", "ActorPreStop", "ActorPostStop", "SessionEnd"];
  const names = new Set([...run, ...later]);
  expect(names.size).toBe(24);
  const fired: string[] = [];
  const recorder = {
    name: "recorder",
    attach(api: any) {
      for (const name of names) api.hook(name, () => void (fired.at(-1) === name || fired.push(name)));
    },
  };
  const { session, conversation } = await world.open({ permissionMode: "default" }, { plugins: [recorder] });
  await session.prompt("Go");
  expect(fired.splice(0)).toEqual(run);

  await session.prompt("More");
  await conversation.runCommand("compact", "", new AbortController().signal);
  const child = await session.openChild({ plugins: [recorder] });
  await child.prompt("Help");
  await child.dispose();
  expect(fired.filter((name) => later.includes(name))).toEqual(later);
});
