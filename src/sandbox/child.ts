// The sandbox process. The script runs in a worker, which leaves this thread free to notice that ama has died.
import { readFileSync } from "node:fs";
import wasmFile from "quickjs-wasi/quickjs.wasm" with { type: "file" };

const PARENT_CHECK_MS = 100;

const parent = Number(process.argv.at(-1));
const worker = new Worker(Bun.isStandaloneExecutable ? "./sandbox/worker.ts" : new URL("./worker.ts", import.meta.url));

// Only a kill stops WebAssembly that is running.
const die = (): void => void process.kill(process.pid, "SIGKILL");

worker.addEventListener("error", ({ message }) => {
  console.error(message);
  die();
});

setInterval(() => {
  try {
    // Windows leaves an orphan its parent's id.
    if (process.ppid === parent && process.kill(parent, 0)) return;
  } catch {}
  die();
}, PARENT_CHECK_MS);

// Compiled here, while the worker starts.
worker.postMessage(new WebAssembly.Module(readFileSync(wasmFile)));
