// What a keystroke and a streamed token cost after a long history, and what an idle interface does.
import { clientOf } from "../../../src/cli/front-ends/connect.ts";
import { deskFor } from "../../../src/cli/front-ends/desk.ts";
import { App } from "../../../src/interactive/screen/app.ts";
import { scriptedModel } from "../../../src/model/scripted.ts";
import type { Delta, Transport } from "../../../src/model/types.ts";
import { Conversation } from "../../../src/runtime/conversation.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { MemoryTerminal } from "../../../src/tui/index.ts";
import { type Figure, median } from "../figure.ts";

/** Each round times both sides in turn, so that the JIT and the load on the machine are the same for both. */
const ROUNDS = 101;
const STEPS_PER_ROUND = 100;
const IDLE_MS = 1500;
const MODEL = { ...scriptedModel("bench"), contextWindow: 1e8 };

const lines = (count: number) =>
  Array.from({ length: count }, (_, i) => `- Line ${i} of the **history**, in \`Markdown\`.\n`).join("");

/** The whole interface on a terminal in memory, with a model whose stream is fed from here. */
async function openWithHistory(historyLines: number) {
  let reply = Promise.withResolvers<{ feed(delta: Delta): void; finish(text: string): void }>();
  const transport: Transport = (_request, feed, signal) =>
    new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      reply.resolve({ feed, finish: (text) => resolve({ content: [{ type: "text", text }], finishReason: "stop" }) });
    });
  const env = { COLORTERM: "truecolor", COLORFGBG: "15;0" };
  const settings = await loadSettings("/", env, { saveSessions: false }, {});
  const conversation = new Conversation({
    frontEnd: "interactive",
    settings,
    attendance: "ask",
    model: MODEL,
    transport,
  });
  const terminal = new MemoryTerminal(120, 40);
  const app = new App({ client: clientOf(conversation), desk: deskFor(settings) }, terminal, () => {});
  await app.start({ session: {}, prompt: "", attached: [] });

  // Half of the history is earlier turns, and half is the reply that is still streaming.
  const ask = async (count: number) => {
    reply = Promise.withResolvers();
    terminal.send("Go on\r");
    const stream = await reply.promise;
    stream.feed({ kind: "text", delta: lines(count) });
    app.tui.renderNow();
    return stream;
  };
  const perTurn = Math.min(50, historyLines / 2);
  for (let done = 0; done < historyLines / 2; done += perTurn) {
    (await ask(perTurn)).finish(lines(perTurn));
    await conversation.session.idle();
  }
  const { feed } = await ask(historyLines / 2);

  /** Microseconds for one step and the frame that shows it. */
  const time = (step: (i: number) => void) => {
    terminal.output = "";
    const start = performance.now();
    for (let i = 0; i < STEPS_PER_ROUND; i++) {
      step(i);
      app.tui.renderNow();
    }
    const elapsed = performance.now() - start;
    if (terminal.output.length < STEPS_PER_ROUND * 20) throw new Error("The steps drew nothing.");
    return (elapsed * 1000) / STEPS_PER_ROUND;
  };
  return {
    app,
    terminal,
    keystroke: () => time((i) => terminal.send(i === STEPS_PER_ROUND - 1 ? "\x15" : "a")),
    token: () => time((i) => feed({ kind: "text", delta: i % 50 ? " word" : "\n\nA" })),
  };
}

/** Counts the firings of every timer that is set from now on. */
function watchTimers() {
  const { setTimeout, setInterval } = globalThis;
  let fired = 0;
  const counting =
    (set) =>
    (callback, ...rest) =>
      set(
        (...args) => {
          fired++;
          callback(...args);
        },
        ...rest,
      );
  Object.assign(globalThis, { setTimeout: counting(setTimeout), setInterval: counting(setInterval) });
  return {
    async firedIn(ms: number) {
      fired = 0;
      await Bun.sleep(ms);
      return fired;
    },
    [Symbol.dispose]: () => void Object.assign(globalThis, { setTimeout, setInterval }),
  };
}

export async function measure(): Promise<Figure[]> {
  using timers = watchTimers();
  const [short, long] = [await openWithHistory(10), await openWithHistory(10_000)];
  const figures: Figure[] = [];
  for (const [name, step] of [
    ["A keystroke", "keystroke"],
    ["A streamed token", "token"],
  ] as const) {
    const rounds = Array.from({ length: ROUNDS }, () => [short[step](), long[step]()] as const);
    const [before, after] = [0, 1].map((side) => median(rounds.map((round) => round[side]!))) as [number, number];
    const detail = `${after.toFixed(0)} µs; ${before.toFixed(0)} µs`;
    figures.push({
      name: `${name}, after 10,000 lines and after 10`,
      value: median(rounds.map(([few, many]) => many / few)),
      unit: "×",
      atMost: 1.5,
      detail,
    });
  }
  const working = await timers.firedIn(IDLE_MS);
  for (const { app } of [short, long]) await app.driver.client.request("abort");
  await Bun.sleep(100);
  const value = await timers.firedIn(IDLE_MS);
  figures.push({
    name: "Timers that fire in an idle interface",
    value,
    unit: "",
    atMost: 0,
    detail: `in ${IDLE_MS} ms; ${working} while it works`,
  });
  for (const { app } of [short, long]) await app.stop();
  return figures;
}
