import { Engine } from "../runtime/engine.ts";
import type { Invocation } from "./command.ts";
import { reportStrayErrors } from "./stray-errors.ts";

/** The process's one engine. Once the user's code is loaded, an error that nothing catches no longer ends the process. */
export function startEngine({ env, console }: Invocation): Engine {
  let isReporting = false;
  const engine: Engine = new Engine({
    env,
    onUserCode() {
      if (!isReporting) reportStrayErrors((message) => engine.warn(message) || console.note(message));
      isReporting = true;
    },
  });
  return engine;
}
