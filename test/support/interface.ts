import { App } from "../../src/interactive/screen/app.ts";
import { Runtime, type RuntimeOptions } from "../../src/runtime/runtime.ts";
import { loadSettings, type Overrides } from "../../src/runtime/settings.ts";
import { MemoryTerminal, VirtualScreen } from "../../src/tui/index.ts";
import { afterTest } from "./cleanup.ts";
import { KEYS, startInTerminal, type TerminalOptions, watchScreen } from "./terminal.ts";
import { AMA, type createWorld } from "./world.ts";

type World = Awaited<ReturnType<typeof createWorld>>;

/** What shows when the interface is idle, and when a dialog has begun to take keys. */
export const IDLE = /❯ Ask anything[^\n]*\n─+\n\w/;
export const ARMED = /❯ \d\. /;

/** The compiled binary in a pseudo-terminal. */
export const startAma = (world: World, args: string[] = [], options: Partial<TerminalOptions> = {}) =>
  startInTerminal([AMA, ...args], { cwd: world.cwd, ...options, env: { ...world.env, ...options.env } });

/** The terminal interface in this process, where a test can add plugins. In full-auto mode unless `overrides` differ. */
export async function openInterface(world: World, overrides: Overrides = {}, more: Partial<RuntimeOptions> = {}) {
  const env = { ...world.env, TERM: "xterm" };
  const settings = await loadSettings(world.cwd, env, { permissionMode: "full-auto", ...overrides });
  const runtime = new Runtime({ frontEnd: "interactive", settings, attended: true, ...more });
  const [terminal, screen] = [new MemoryTerminal(80, 24), new VirtualScreen(80, 24)];
  terminal.onWrite = (data) => screen.write(data);
  const app = new App(runtime, terminal, () => {});
  afterTest(() => app.stop());
  await app.start({ env, loadSettings: async () => settings, choice: "new", prompt: "", attached: [] });
  const press = (...keys: string[]) => terminal.send(keys.join(""));
  const enter = (line: string) => press(line, KEYS.enter);
  return { ...watchScreen(screen), runtime, terminal, press, enter };
}
