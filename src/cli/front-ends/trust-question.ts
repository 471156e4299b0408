import type { Question } from "../../protocol/shapes.ts";
import type { AskTrust } from "../../settings/trust.ts";

/** Trust is settled before there is a conversation, so the front end asks directly. A dismissal is a no, for this time. */
export function trustAsker(ask: (question: Question) => Promise<string | undefined>): AskTrust {
  return async ({ folder, items }) => {
    const answer = await ask({
      title: `Do you trust ${folder}?`,
      body: `It holds files that can run commands as you, or instruct the model:\n\n\`\`\`\n${items.join("\n")}\n\`\`\``,
      options: [
        { value: "yes", label: "Yes, load them" },
        { value: "once", label: "Yes, this time only" },
        { value: "no", label: "No, go on without them" },
      ],
      current: "no",
    });
    return { trusted: answer === "yes" || answer === "once", remember: answer === "yes" || answer === "no" };
  };
}
