import { isatty } from "node:tty";
import { setUpProvider } from "../../features/commands/login.ts";
import type { Question } from "../../protocol/shapes.ts";
import { Conversation } from "../../runtime/conversation.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { inert } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { readSecret } from "../secret-input.ts";
import { settingsFor } from "../session-flags.ts";

/** Undefined when nothing is typed. */
async function answerTo(question: Question, { console }: Invocation): Promise<string | undefined> {
  const { title, body, options, secret, freeText } = question;
  const listed = options.map(({ label, description }, index) =>
    `${index + 1}. ${label}  ${description ?? ""}`.trimEnd(),
  );
  console.print(inert(["", title, ...(body ? [body] : []), ...listed].join("\n")));
  await console.stdout.flush();
  for (;;) {
    const typed = (secret ? await readSecret("> ") : prompt(">"))?.trim();
    if (!typed) return undefined;
    const picked = secret ? undefined : (options[Number(typed) - 1] ?? options.find(({ value }) => value === typed));
    if (picked || freeText) return picked?.value ?? typed;
  }
}

/** `ama --login`: the questions of `/login`, for an editor that shows them in a terminal of its own. */
export async function runLogin(invocation: Invocation): Promise<number> {
  if (!isatty(0)) throw usageError("--login asks questions, and needs a terminal. Use: ama auth set PROVIDER");
  const conversation = new Conversation({
    frontEnd: "line",
    settings: await settingsFor(invocation),
    attendance: "ask",
  });
  const interruption = new AbortController();
  conversation.events.subscribe((event) => {
    if (event.type === "notification") invocation.console.note(event.message);
    if (event.type !== "question_request") return;
    answerTo(event, invocation).then(
      (answer) => conversation.services.attendant.answerQuestion(event.requestId, answer),
      () => interruption.abort(),
    );
  });
  const model = await setUpProvider(conversation, interruption.signal).finally(() => conversation.dispose());
  if (!model) throw new AmaError(EXIT.noModel, "Nothing was changed.");
  invocation.console.print(`The model is ${model}.`);
  return EXIT.ok;
}
