import type { ConversationCommand } from "./command.ts";

const PROMPT = `Study this project, then write AGENTS.md at its root for coding agents who are new to it. If there is one, improve it and keep what still holds.

Cover how to build, lint and test (a single test too), how the code is laid out, and the conventions and traps that the code does not make obvious. Take in what matters from the README, the CI settings and any other agent's rule files. State only what you have checked, leave out general advice, and keep it under 60 lines.`;

export const init: ConversationCommand = async (_runtime, notes) => ({
  prompt: notes ? `${PROMPT}\n\n${notes}` : PROMPT,
});
