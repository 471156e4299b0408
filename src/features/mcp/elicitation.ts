import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/client";
import { checkJsonSchema } from "../../agent/calls/tool-input.ts";
import type { PluginServices } from "../../agent/services.ts";
import type { Question } from "../../protocol/shapes.ts";
import { isRecord } from "../../system/records.ts";
import { head, oneLine } from "../../system/text.ts";

const MAX_FIELDS = 30;
const MAX_TRIES = 3;
/** Not a value that a server would offer, or a person type. */
const LEAVE = "\0";

type Field = Record<string, unknown>;
type Value = NonNullable<ElicitResult["content"]>[string];

function choicesOf(field: Field): Question["options"] {
  if (field.type === "boolean")
    return ["true", "false"].map((value) => ({ value, label: value === "true" ? "Yes" : "No" }));
  const listed = field.oneOf ?? field.anyOf ?? field.enum;
  const names = Array.isArray(field.enumNames) ? field.enumNames : [];
  return (Array.isArray(listed) ? listed : []).map((each, index) =>
    isRecord(each)
      ? { value: String(each.const), label: String(each.title ?? each.const) }
      : { value: String(each), label: String(names[index] ?? each) },
  );
}

function parseAnswer(field: Field, answer: string): Value {
  if (field.type === "boolean") return answer === "true";
  if (field.type === "array") return answer.split(",").flatMap((item) => item.trim() || []);
  const isExact = Math.abs(Number(answer)) <= Number.MAX_SAFE_INTEGER;
  return field.type === "string" || !answer.trim() || !isExact ? answer : Number(answer);
}

function questionFor(name: string, field: Field, required: boolean, problem: string | undefined): Question {
  const choices = choicesOf(field);
  const items = isRecord(field.items) ? choicesOf(field.items).map(({ value }) => value) : [];
  const hasDefault = field.default !== undefined;
  const leave = { value: LEAVE, label: hasDefault ? `Keep ${JSON.stringify(field.default)}` : "Leave it out" };
  const hints = [problem, field.description, items.length && `Any of ${items.join(", ")}, with commas between.`];
  return {
    title: oneLine(String(field.title ?? name), 100),
    body: head(hints.filter(Boolean).join("\n\n"), 2000) || undefined,
    options: [...(hasDefault || !required ? [leave] : []), ...choices],
    freeText: !choices.length,
  };
}

/** Puts a server's form to the user, a field at a time. Dismissing any question cancels the whole. */
export async function fillForm(
  server: string,
  { message, requestedSchema }: ElicitRequestFormParams,
  attendant: PluginServices["attendant"],
  signal: AbortSignal,
): Promise<ElicitResult> {
  const fields = Object.entries<Field>(requestedSchema.properties);
  if (fields.length > MAX_FIELDS) return { action: "decline" };
  const options = [
    { value: "accept", label: fields.length ? "Answer" : "Accept" },
    { value: "decline", label: "Decline" },
  ];
  const title = `The MCP server ${server} asks`;
  const start = await attendant.ask({ title, body: head(message, 4000), options }, signal);
  if (start !== "accept") return { action: start === undefined ? "cancel" : "decline" };

  const content = new Map<string, Value>();
  for (const [name, field] of fields) {
    const required = requestedSchema.required?.includes(name) ?? false;
    let problem: string | undefined;
    for (let tries = 0; !content.has(name); tries++) {
      const answer =
        tries < MAX_TRIES ? await attendant.ask(questionFor(name, field, required, problem), signal) : undefined;
      if (answer === undefined) return { action: "cancel" };
      // The client library fills in defaults.
      if (answer === LEAVE) break;
      const checked = await checkJsonSchema(field, parseAnswer(field, answer));
      if (checked.ok) content.set(name, checked.value as Value);
      else problem = checked.problems.join(" ").replaceAll("#: ", "");
    }
  }
  return { action: "accept", content: Object.fromEntries(content) };
}
