import { isatty } from "node:tty";
import { describeTasks } from "../../agent/tasks.ts";
import { withoutModel } from "../../runtime/callers-conversation.ts";
import { callFromCard } from "../../runtime/card-calls.ts";
import type { Conversation } from "../../runtime/conversation.ts";
import { EXIT, messageOf } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import { didYouMean } from "../../system/suggest.ts";
import { usageError } from "../arguments.ts";
import { confirm } from "../confirm.ts";
import { settingsFor } from "../session-flags.ts";
import { importUserCode } from "../user-code.ts";
import type { ModuleInvocation } from "./context.ts";

function argumentsIn(text = "{}"): Record<string, unknown> {
  const example = `The arguments are one JSON object, as in '{"text": "Hello"}'.`;
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value;
  } catch (error) {
    throw usageError(`${example} ${messageOf(error)}`);
  }
  throw usageError(example);
}

/** Shows what would happen. True if the user agrees, or has with --yes. */
export async function agrees(
  { args, console }: ModuleInvocation,
  [question = "", ...facts]: string[],
): Promise<boolean> {
  if (args.has("yes")) return true;
  console.note([question, ...facts.map((fact) => `  ${fact}`)].join("\n"));
  if (isatty(0)) return confirm("Go ahead?");
  console.note("Nothing was done. To go ahead, add --yes.");
  return false;
}

/** Waits for the long tasks that the call has left, which would end with this process. False if one did not end well. */
async function tasksEndWell({ services: { tasks } }: Conversation, { console }: ModuleInvocation): Promise<boolean> {
  const left = tasks.live();
  if (left.length) console.note(`Waiting for ${describeTasks(left)}`);
  const outcomes = await Promise.all(left.map(({ done }) => done));
  for (const { state, text } of outcomes) console.note(`${state}: ${text}`);
  return outcomes.every(({ state }) => state === "ok");
}

export async function call(context: ModuleInvocation): Promise<number> {
  const { args, console, words } = context;
  const [tool, written] = words;
  if (!tool) throw usageError(`Name the tool, as in: ama module call notes_note '{"text": "Hello"}'`);
  const input = argumentsIn(written);
  return withoutModel(await settingsFor(context, { importUserCode }), undefined, async (conversation) => {
    const cards = await conversation.services.cards.open();
    const cardId = cards.find(({ tools }) => tools.includes(tool))?.id;
    if (!cardId) {
      const hint =
        didYouMean(
          tool,
          cards.flatMap(({ tools }) => tools),
        ) || " See: ama module list";
      throw usageError(`No module that is installed and shown here has a tool "${tool}".${hint}`);
    }
    const send = (confirmed?: string[]) =>
      callFromCard(conversation, { cardId, tool, input, confirmed }, AbortSignal.any([]));
    let result = await send();
    while (result.outcome === "confirm") {
      if (!(await agrees(context, result.facts ?? []))) return EXIT.failed;
      const { facts } = result;
      result = await send(facts);
      if (result.outcome === "confirm" && args.has("yes"))
        throw new Error("What the call would do changes each time that it is asked.");
    }
    const { outcome, text = "", structured } = result;
    if (args.has("json")) console.json({ ok: outcome === "done", text, structured }, 2);
    else console.print(text || (outcome === "done" ? "" : `${tool} failed, and gave no reason.`));
    return (await tasksEndWell(conversation, context)) && outcome === "done" ? EXIT.ok : EXIT.failed;
  });
}
