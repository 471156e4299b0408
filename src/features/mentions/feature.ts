import type { Plugin } from "../../agent/plugin.ts";
import type { Feature } from "../feature.ts";

const mentions = (isAtTerminal: boolean): Plugin => ({
  name: "mentions",
  attach(api) {
    if (api.session.depth) return;
    const prompts: string[] = [];
    api.hook("ChatMessage", ({ message: { origin, content } }) => {
      // What follows the first block was piped or attached, and not typed.
      const [typed] = content;
      if (!origin && typed?.type === "text" && /(?<!\S)@\S/.test(typed.text)) prompts.push(typed.text);
      return undefined;
    });
    api.hook("StepStart", async () => {
      if (!prompts.length) return;
      const text = prompts.splice(0).join("\n");
      await (await import("./attach.ts")).attachMentioned(api.session, text, isAtTerminal);
    });
  },
});

/** Attaches the files that a person names with `@`. A program's prompts are sent as they are. */
export const mentionsFeature: Feature = {
  perConversation({ purpose: { mode, isJob }, settings }) {
    if (settings.overrides.lockedDown) return undefined;
    return mode === "interactive" || mode === "line" || isJob ? mentions(mode === "interactive") : undefined;
  },
};
