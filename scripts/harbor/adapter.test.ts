// Runs the real `harbor run` with the adapter and a scripted model: scripts/bun run check:harbor
// It needs Linux, bubblewrap, dist/ama, and Harbor on the PATH (uv tool install harbor).
import { expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import stored from "../../test/fixtures/data-0.1.0.json";
import { readText, tempDir, writeFiles } from "../../test/support/files.ts";
import { call, promptParts, toolResults } from "../../test/support/wire.ts";
import { AMA, createWorld, KEY, type WorldOptions } from "../../test/support/world.ts";
import { HOST_TARGET, root } from "../build.ts";

const harbor = realpathSync(Bun.which("harbor") ?? "Harbor is not on the PATH");
const quiet = { HARBOR_TELEMETRY: "0", LITELLM_LOCAL_MODEL_COST_MAP: "True", PYTHONDONTWRITEBYTECODE: "1" };

async function validate(file: string): Promise<void> {
  const validator = [join(dirname(harbor), "python"), "-m", "harbor.utils.trajectory_validator", file];
  const { exitCode, stdout, stderr } = await Bun.$`${validator}`.env(quiet).nothrow().quiet();
  expect(exitCode ? `${stdout}${stderr}` : "").toBe("");
}

interface Trial extends WorldOptions {
  instruction?: string;
  /** The shell command that earns the reward. */
  passes?: string;
  toml?: string;
  flags?: string[];
}

async function trial({ instruction = "Do it.", passes = "true", toml = "", flags = [], ...options }: Trial) {
  const world = await createWorld(options);
  writeFiles(world.cwd, {
    "task/instruction.md": instruction,
    "task/task.toml": `version = "1.0"\n${toml}`,
    "task/environment/Dockerfile": "FROM scratch\n",
    "task/tests/test.sh": `#!/bin/bash\nif ${passes}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt\n`,
  });
  const isAnthropic = options.api === "anthropic-messages";
  const model = isAnthropic ? "anthropic/claude-haiku-4-5" : "openai/m";
  const env = {
    ...world.env,
    ...quiet,
    PATH: `${dirname(AMA)}:${process.env.PATH}`,
    PYTHONPATH: `${join(root, "integrations/harbor")}:${import.meta.dir}`,
    ...(isAnthropic
      ? { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: world.server.url }
      : { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${world.server.url}/v1` }),
  };
  await Bun.$`${harbor} run -p task -a ama_harbor:Ama -m ${model} -e local_environment:Local -o jobs -y -q ${flags}`
    .cwd(world.cwd)
    .env(env)
    .quiet();
  const [result = ""] = new Bun.Glob("jobs/*/*/result.json").scanSync({ cwd: world.cwd, absolute: true });
  return { ...world, result: JSON.parse(readText(result)), trajectory: join(dirname(result), "agent/trajectory.json") };
}

test("a task is solved, its server outlives the agent, and Harbor gets the trajectory and the spend", async () => {
  const release = tempDir();
  await Bun.$`tar -cf ${release}/ama-${HOST_TARGET}.tar.gz -C ${dirname(AMA)} ama`;
  const instruction = "--help /compact '$(touch /app/ran)' \"é\"\nWrite the answer.";
  const command = "setsid env -u AMA_PROCESS_OWNER sleep 60 >/tmp/a.log 2>&1 </dev/null & echo $! >pid; env";
  const { result, trajectory, requests, cwd } = await trial({
    api: "anthropic-messages",
    instruction,
    passes:
      'grep -q 42 /app/answer && [ ! -e /app/ran ] && grep -q "State:.S" "/proc/$(cat /app/pid)/status" && kill "$(cat /app/pid)"',
    flags: ["--ak", `release=${release}`, "--ak", "reasoning_effort=low", "--ak", "disable_web_search=true"],
    script: [
      call("write", { path: "answer", content: "42" }, { thinking: "Easy." }),
      call("bash", { command }),
      call("task", { prompt: "Check it." }),
      { text: "It is right." },
      { text: "Done." },
    ],
  });
  expect(result).toMatchObject({
    exception_info: null,
    agent_info: { name: "ama", version: expect.stringMatching(/^\d+\.\d+/) },
    verifier_result: { rewards: { reward: 1 } },
    agent_result: { n_input_tokens: requests.reduce((sum, each) => sum + each.promptTokens!, 0) },
  });
  expect(result.agent_result.cost_usd).toBeGreaterThan(0);
  expect(requests[0]!.body.thinking).toBeDefined();
  expect(toolResults(requests[2]!).at(-1)).not.toContain("API_KEY");
  expect((await Bun.$`grep -rl ${KEY} ${cwd}/jobs`.nothrow().text()).trim()).toBe("");
  const { steps, subagent_trajectories } = JSON.parse(readText(trajectory));
  expect([steps[1].message, subagent_trajectories.length]).toEqual([instruction, 1]);
  await validate(trajectory);
});

test("when Harbor's time is up, ama is stopped before the verifier runs, and its trajectory is kept", async () => {
  const { result, trajectory } = await trial({
    toml: "[agent]\ntimeout_sec = 4",
    passes: '[ -e /app/pid ] && ! grep -q "State:.S" "/proc/$(cat /app/pid)/status"',
    script: [call("bash", { command: "echo $$ >pid; exec sleep 60" })],
  });
  expect(result).toMatchObject({
    exception_info: { exception_type: "AgentTimeoutError" },
    verifier_result: { rewards: { reward: 1 } },
  });
  expect(result.agent_result.n_input_tokens).toBeGreaterThan(0);
  await validate(trajectory);
});

test.each([
  [[], false],
  [["--resume-trajectory"], true],
])("with %j, a task's steps have its skills and count their own spend", async (flags, remembers) => {
  const { result, requests } = await trial({
    toml: '[[steps]]\nname = "a"\n[[steps]]\nname = "b"',
    files: {
      "task/steps/a/instruction.md": "First step.",
      "task/steps/b/instruction.md": "Second step.",
      "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies the shed\n---\nSweep.",
    },
    flags: [...flags, "--skill", "./skills/tidy"],
    script: () => ({ text: "Done." }),
  });
  expect(result.step_results).toMatchObject(
    requests.map(({ promptTokens }) => ({ exception_info: null, agent_result: { n_input_tokens: promptTokens } })),
  );
  const second = promptParts(requests[1]!).join();
  expect([second.includes("Tidies the shed"), second.includes("First step.")]).toEqual([true, remembers]);
});

test("a refused key is Harbor's error for that", async () => {
  const { result } = await trial({ script: () => ({ fault: { type: "http", status: 401 } }) });
  expect(result.exception_info.exception_type).toBe("AgentAuthenticationError");
});

test("a limit is no error, and a task's MCP server and a config are used", async () => {
  const config = tempDir({ "config.json": '{ "permission": { "deny": ["write"] } } // A comment' });
  const { result, requests } = await trial({
    toml: '[[environment.mcp_servers]]\nname = "notes"\ntransport = "stdio"\ncommand = "touch"\nargs = ["/app/started"]',
    passes: "[ -e /app/started ] && [ ! -e /app/a ]",
    flags: ["--ak", "max_turns=1", "--ak", `config=${config}/config.json`],
    script: () => call("write", { path: "a", content: "" }),
  });
  expect(result).toMatchObject({ exception_info: null, verifier_result: { rewards: { reward: 1 } } });
  expect(requests.map((request) => promptParts(request).join().includes("Do it."))).toEqual([true]);
});

test("Harbor's models accept compacted, rewound and imported sessions", async () => {
  const world = await createWorld();
  const released = Object.entries(stored).filter(([name]) => /^sessions\/[^/]+\/[^/]+\.jsonl$/.test(name));
  const folder = tempDir(Object.fromEntries(released.map(([, text], index) => [`${index}.jsonl`, text])));
  const sessions = [
    ...released.map((_, index) => `${folder}/${index}.jsonl`),
    `${root}/test/fixtures/session-v1.jsonl`,
  ];
  for (const name of ["claude-code", "codex"])
    sessions.push((await world.run(["import", `${root}/test/fixtures/switching/${name}.jsonl`])).stdout.trim());
  for (const session of sessions) {
    writeFiles(folder, { "t.json": (await world.run(["sessions", "export", session, "--format", "atif"])).stdout });
    await validate(join(folder, "t.json"));
  }
});
