import { parseRule } from "../../permissions/rules.ts";
import { permissionsFor, sandboxChoice } from "../../settings/policy.ts";
import type { Feature } from "../feature.ts";

export const osSandboxFeature: Feature = {
  reachesOut: true,
  async perConversation(conversation) {
    const { settings } = conversation;
    const choice = sandboxChoice(settings);
    if (!choice) return undefined;
    const { osSandbox, sandboxProblem } = await import("./os-sandbox.ts");
    const problem =
      choice.isOptional && sandboxProblem([...permissionsFor(settings, "").roots, ...choice.writable], settings.dirs);
    if (problem) {
      conversation.warn(
        `The sandbox that your other agent's setup asks for is not in force, so approved commands are not confined. ${problem}`,
      );
      return {
        name: "no sandbox",
        attach: ({ session: { permissions, depth } }) => {
          if (!depth)
            permissions.rules = [...permissions.rules, parseRule("bash", "ask", "a sandbox that cannot be had")];
        },
      };
    }
    return osSandbox({
      ...choice,
      dirs: settings.dirs,
      worktree: () => conversation.worktree,
      sessionDir: settings.overrides.profile?.sessionDir,
      onTampering: async (session, what) =>
        (await import("./trust-again.ts")).askForTrustAgain(conversation, session, what),
    });
  },
};
