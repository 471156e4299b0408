import * as z from "zod/mini";
import { defineTool } from "../agent/define-tool.ts";
import type { Plugin } from "../agent/plugin.ts";

const words = (most: number) => z.string().check(z.minLength(1), z.maxLength(most));

/** For conversations in which someone can answer. A subagent does not get it: it reports to the agent that started it. */
export const askUser = ({ chosen = false } = {}): Plugin => ({
  name: "ask_user",
  attach(api) {
    if (api.session.depth) return;
    const option = () =>
      z.strictObject({ label: words(200), description: z.optional(z.string().check(z.maxLength(500))) });
    const tool = defineTool({
      name: "ask_user",
      description:
        "Ask the user a multiple-choice question, when a decision is theirs and you cannot go on without it. Put the option that you recommend first. They may also answer in their own words.",
      category: "question",
      permission: "read",
      executionMode: "sequential",
      deferred: !chosen,
      chosen,
      schema: () =>
        z.strictObject({
          question: words(2000),
          options: z.array(z.union([words(200), option()])).check(z.minLength(2), z.maxLength(9)),
        }),
      async execute(input, { signal, toolCallId }) {
        const options = input.options
          .map((each) => (typeof each === "string" ? { label: each } : each))
          .map((each) => ({ ...each, value: each.label }));
        const question = { title: input.question, options, freeText: true, toolCallId };
        const answer = await api.session.services.attendant.ask(question, signal);
        signal.throwIfAborted();
        if (answer === undefined)
          return { content: "The user gave no answer. Use your own judgement, and say what you assumed." };
        const picked = options.some(({ value }) => value === answer);
        return { content: `The user ${picked ? "chose" : "wrote"}: ${answer}`, details: { answer } };
      },
    });
    api.addTool(tool);
  },
});
