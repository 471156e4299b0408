import { cardCommands } from "./commands/cards.ts";
import { promptCommands } from "./commands/prompts.ts";
import { sessionCommands } from "./commands/sessions.ts";
import { stateCommands } from "./commands/state.ts";
import { taskCommands } from "./commands/tasks.ts";

/** Every command, by its `type`. The checks, the exported types and the JSON Schema all follow from this. */
export const RPC_COMMANDS = {
  ...promptCommands,
  ...stateCommands,
  ...sessionCommands,
  ...taskCommands,
  ...cardCommands,
};
