// What a script costs, and what it saves.
import type { LoggedRequest, Turn } from "../../../test/support/model-server/server.ts";
import { type Figure, median } from "../figure.ts";
import { gapsOf, runScenario } from "../rig.ts";

const FILES = 200;
const RUNS = 7;
const names = Array.from({ length: FILES }, (_, i) => `notes/${i}.txt`);
const files = Object.fromEntries(
  names.map((name, i) => [name, `${`Line of note ${i}.\n`.repeat(25)}${i === FILES - 1 ? "The port is 4711.\n" : ""}`]),
);

const script = (code: string): Turn => ({ toolCalls: [{ name: "codemode", args: { code } }] });
const read = (path: string) => ({ name: "read", args: { path } });

export async function measure(ama: string): Promise<Figure[]> {
  const play = async (mode: string, turns: Turn[]) =>
    (
      await runScenario(ama, {
        args: ["-p", "Which port?", "--codemode", mode],
        files,
        script: [...turns, { text: "4711" }],
      })
    ).requests;
  const lastResult = (requests: LoggedRequest[]): string => requests.at(-1)!.body.messages.at(-1).content;

  const readAll = `for (let i = 0; i < ${FILES}; i++) await tools.read({ path: \`notes/\${i}.txt\` })`;
  const turns = {
    oneRead: { toolCalls: [read(names[0]!)] },
    empty: script(";"),
    direct: { toolCalls: names.map(read) },
    inner: script(readAll),
  };
  const gaps: Record<string, number[]> = {};
  for (let run = 0; run < RUNS; run++) {
    for (const [name, turn] of Object.entries(turns)) {
      const requests = await play("on", [turn]);
      if (/^Script failed/.test(lastResult(requests))) throw new Error(lastResult(requests));
      gaps[name] = [...(gaps[name] ?? []), gapsOf(requests)[0]!];
    }
  }
  const [oneRead, empty, direct, inner] = Object.values(gaps).map(median) as [number, number, number, number];
  const [eachDirect, eachInner] = [(direct - oneRead) / (FILES - 1), (inner - empty) / FILES];

  const search = `const paths = (await tools.glob({ pattern: "*.txt" })).split("\\n");
    const texts = await Promise.all(paths.map((path) => tools.read({ path })));
    return texts.join("").split("\\n").filter((line) => line.includes("port"));`;
  const scripted = await play("on", [script(search)]);
  if (!lastResult(scripted).includes("4711")) throw new Error(lastResult(scripted));
  const oneByOne = await play(
    "off",
    names.map((name) => ({ toolCalls: [read(name)] })),
  );
  const [few, many] = [scripted, oneByOne].map((requests) =>
    requests.reduce((sum, each) => sum + each.promptTokens, 0),
  );

  const ms = (value: number) => `${value.toFixed(value < 1 ? 2 : 1)} ms`;
  return [
    {
      name: "An empty script, over a turn with one read",
      value: empty - oneRead,
      unit: "ms",
      atMost: 50,
      detail: `${ms(empty)}; ${ms(oneRead)}`,
    },
    {
      name: "An inner read, over a direct one",
      value: eachInner - eachDirect,
      unit: "ms",
      atMost: 0.5,
      detail: `${ms(eachInner)}; ${ms(eachDirect)}`,
    },
    {
      name: `One fact in ${FILES} files: requests`,
      value: scripted.length,
      unit: "",
      atMost: 2,
      detail: `${oneByOne.length} by read turns`,
    },
    {
      name: `One fact in ${FILES} files: prompt tokens`,
      value: (100 * few!) / many!,
      unit: "%",
      atMost: 5,
      detail: `${few}; ${many} by read turns`,
    },
  ];
}
