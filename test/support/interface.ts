import { clientOf } from "../../src/cli/front-ends/connect.ts";
import { deskFor } from "../../src/cli/front-ends/desk.ts";
import { App } from "../../src/interactive/screen/app.ts";
import { Conversation, type ConversationOptions } from "../../src/runtime/conversation.ts";
import { loadSettings, type Overrides } from "../../src/settings/settings.ts";
import { MemoryTerminal, VirtualScreen } from "../../src/tui/index.ts";
import { afterTest } from "./cleanup.ts";
import { KEYS, startInTerminal, type TerminalOptions, watchScreen } from "./terminal.ts";
import { AMA, createWorld, type WorldOptions } from "./world.ts";

type World = Awaited<ReturnType<typeof createWorld>>;

/** What shows when the interface is idle, and when a dialog has begun to take keys. */
export const IDLE = /❯ Ask anything[^\n]*\n─+\n\w/;
export const ARMED = /❯ \d\. /;

export const PLACES = ["the same process", "another process"];

/** Makes worlds whose terminal has its conversation in one of those places. */
export const worldsWith =
  (place: string) =>
  (options: WorldOptions = {}) =>
    createWorld({ ...options, env: { AMA_CONVERSATION: place === PLACES[1] ? "child" : undefined, ...options.env } });

/** The compiled binary in a pseudo-terminal. */
export const startAma = (world: World, args: string[] = [], options: Partial<TerminalOptions> = {}) =>
  startInTerminal([AMA, ...args], { cwd: world.cwd, ...options, env: { ...world.env, ...options.env } });

/** The terminal interface in this process, where a test can add plugins. In full-auto mode unless `overrides` differ. */
export async function openInterface(world: World, overrides: Overrides = {}, more: Partial<ConversationOptions> = {}) {
  const env = { ...world.env, TERM: "xterm" };
  const settings = await loadSettings(world.cwd, env, { permissionMode: "full-auto", ...overrides });
  const conversation = new Conversation({ frontEnd: "interactive", settings, attendance: "ask", ...more });
  const [terminal, screen] = [new MemoryTerminal(80, 24), new VirtualScreen(80, 24)];
  terminal.onWrite = (data) => screen.write(data);
  const desk = deskFor(settings, (name) => conversation.openSession?.tools.get(name));
  const app = new App({ client: clientOf(conversation), desk }, terminal, () => {});
  afterTest(() => app.stop());
  await app.start({ session: {}, prompt: "", attached: [] });
  const press = (...keys: string[]) => terminal.send(keys.join(""));
  const enter = (line: string) => press(line, KEYS.enter);
  return { ...watchScreen(screen), conversation, terminal, press, enter };
}
