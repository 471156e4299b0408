import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { now, startModelServer } from "../../../test/support/model-server/server.ts";
import { type Figure, median } from "../figure.ts";

const MODULES = 20;
const STARTS = 60;
const SWAPS = 5;

/** Two users who share a workspace. One has installed modules, and shows them in another. */
async function startRig(ama: string, root: string) {
  const server = await startModelServer({ script: () => ({ text: "Done." }) });
  const [project, elsewhere] = [join(root, "project"), join(root, "elsewhere")];
  for (const folder of [project, elsewhere]) mkdirSync(folder);
  const envOf = (user: string) => ({
    PATH: process.env.PATH,
    HOME: root,
    AMA_DATA_DIR: join(root, user),
    OPENAI_API_KEY: "none",
    OPENAI_BASE_URL: `${server.url}/v1`,
  });
  const module = (...args: string[]) => $`${ama} module ${args}`.cwd(elsewhere).env(envOf("many")).quiet();
  for (let i = 0; i < MODULES; i++) for (const action of ["new", "install"]) await module(action, `m${i}`);
  return { ama, server, project, elsewhere, envOf, module };
}

type Rig = Awaited<ReturnType<typeof startRig>>;

async function startUp({ ama, server, project, elsewhere, envOf }: Rig): Promise<Figure[]> {
  async function start(user: string, cwd: string) {
    const startedAt = now();
    const child = Bun.spawn([ama, "-p", "Hi", "--model", "openai/mock"], { cwd, env: envOf(user), stdout: "ignore" });
    if (await child.exited) throw new Error("ama failed.");
    const { arrivedAt, body } = server.requests.at(-1)!;
    return { ms: arrivedAt - startedAt, body: JSON.stringify(body) };
  }
  const cases = [
    ["none", project],
    ["many", project],
    ["many", elsewhere],
  ] as const;
  const runs = cases.map((): Awaited<ReturnType<typeof start>>[] => []);
  // The first two take turns, so that neither always follows the slowest.
  for (let round = 0; round < STARTS; round++)
    for (const i of round % 2 ? [0, 1, 2] : [1, 0, 2]) runs[i]!.push(await start(cases[i]![0], cases[i]![1]));
  const [none, hidden, shown] = runs.map((each) => median(each.map(({ ms }) => ms))) as [number, number, number];
  const [plain, withHidden] = runs.map((each) => each.at(-1)!.body) as [string, string];
  const ratio = (name: string, ms: number) => ({
    name: `Start to the first request, ${MODULES} ${name} modules over none`,
    value: ms / none,
    unit: "×",
    detail: `${ms.toFixed(1)} ms; ${none.toFixed(1)} ms`,
  });
  return [
    {
      name: `First requests that ${MODULES} hidden modules change`,
      value: Number(plain !== withHidden),
      unit: "",
      atMost: 0,
      detail: `${withHidden.length} bytes; ${plain.length} bytes`,
    },
    { ...ratio("hidden", hidden), atMost: 1.1 },
    { ...ratio("shown", shown), atMost: 1.15 },
  ];
}

async function hotSwap({ ama, elsewhere, envOf, module }: Rig): Promise<Figure> {
  const options = { cwd: elsewhere, env: envOf("many"), stdin: "pipe", stderr: "ignore" } as const;
  const child = Bun.spawn([ama, "--mode", "rpc", "--model", "openai/mock"], options);
  const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  async function see(wanted: string): Promise<void> {
    for (let text = ""; !text.includes(wanted); ) {
      const { value, done } = await output.read();
      if (done) throw new Error("ama has ended.");
      text += value;
    }
  }
  child.stdin.write('{"type":"get_cards"}\n');
  await see('"command":"get_cards"');
  const source = Bun.file(join(elsewhere, "m0/src/host.ts"));
  const original = await source.text();
  const times: number[] = [];
  for (let i = 0; i < SWAPS; i++) {
    await source.write(original.replace("m0 is ready", `Build ${i}`));
    const startedAt = performance.now();
    await Promise.all([module("build", "m0"), see(`Build ${i}`).then(() => times.push(performance.now() - startedAt))]);
  }
  await child.stdin.end();
  await child.exited;
  const name = "From starting `ama module build` to the new card in an idle session";
  return { name, value: Math.max(...times), unit: "ms", atMost: 1000, detail: `the slowest of ${SWAPS}` };
}

export async function measure(ama: string): Promise<Figure[]> {
  const root = mkdtempSync(join(tmpdir(), "ama-bench-"));
  try {
    const rig = await startRig(ama, root);
    const figures = [...(await startUp(rig)), await hotSwap(rig)];
    await rig.server.stop();
    return figures;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
