import { loadLibc } from "./libc.ts";
import { laterProcesses } from "./process-table.ts";

/** Bun collects its own children in the next turn of the event loop, and must be the one to do so. */
const LEFT_TO_BUN_MS = 50;

async function deadChildren(): Promise<number[]> {
  const processes = await laterProcesses();
  return processes.flatMap(({ pid, parent, isZombie }) => (isZombie && parent === process.pid ? pid : []));
}

/** The first process of a container inherits every orphan, and one that it does not collect stays as a zombie. */
export function reapOrphans(): void {
  let [isReaping, hasNews] = [false, false];
  process.on("SIGCHLD", async () => {
    hasNews = true;
    if (isReaping) return;
    isReaping = true;
    while (hasNews) {
      hasNews = false;
      const seen = new Set(await deadChildren());
      if (!seen.size) continue;
      const [libc] = await Promise.all([loadLibc(), Bun.sleep(LEFT_TO_BUN_MS)]);
      for (const pid of await deadChildren()) if (seen.has(pid)) libc?.reap(pid);
    }
    isReaping = false;
  });
}
