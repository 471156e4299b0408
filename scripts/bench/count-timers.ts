// Preloaded into the binary: adds a line to the file TIMER_LOG whenever a timer fires.
import { appendFileSync } from "node:fs";

const note = (delayMs: unknown) => appendFileSync(process.env.TIMER_LOG!, `${delayMs}\n`);
const counting =
  (set: (...args: any[]) => unknown) =>
  (callback: (...args: unknown[]) => void, delayMs?: number, ...rest: unknown[]) =>
    set(() => {
      note(delayMs);
      callback(...rest);
    }, delayMs);

const { sleep } = Bun;
Object.assign(globalThis, { setTimeout: counting(setTimeout), setInterval: counting(setInterval) });
Object.assign(Bun, { sleep: (delayMs: number) => sleep(delayMs).then(() => note(delayMs)) });
