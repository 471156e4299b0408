import { findButton, pressButton } from "../../agent/calls/card-press.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import type { Card, CommandResult } from "../../protocol/shapes.ts";
import { secondsOf } from "../../protocol/tasks.ts";

function cardText({ id, title, state, text, error, fix, facts, table, tasks, buttons }: Card): string {
  const records = table?.rows.map((row) =>
    row.map((cell, i) => (table.columns[i] ? `${table.columns[i]}: ${cell}` : cell)).join(", "),
  );
  const body = [
    text,
    error,
    fix,
    ...facts.map(({ label, value }) => `${label}: ${value}`),
    ...(records ?? []),
    ...tasks.map((task) => {
      const stop = task.state === "running" && task.stoppable ? ` (/tasks stop ${task.id})` : "";
      return `${task.label}: ${task.state}, ${secondsOf(task)} s${task.detail ? `, ${task.detail}` : ""}${stop}`;
    }),
    ...buttons.map((button) => `[${button.label}] /panel ${id} ${button.id}`),
  ];
  const lines = body.flatMap((part) => (part ? part.split("\n").map((line) => `  ${line}`) : []));
  return [`${title}${state === "ready" ? "" : ` (${state})`}`, ...lines].join("\n");
}

/** `/panel`, `/panel NAME` and `/panel NAME BUTTON [yes]`, as text for any front end. */
export async function panelCommand(session: PluginSession, args: string, signal: AbortSignal): Promise<CommandResult> {
  const { cards, attendant } = session.services;
  const [name, wanted, ...rest] = args.trim().split(/\s+/);
  const answered = rest.join(" ").toLowerCase() === "yes";
  if (rest.length && !answered) throw new Error("The forms are /panel, /panel NAME and /panel NAME BUTTON [yes].");
  const all = await cards.open();
  if (!name)
    return { text: all.map(cardText).join("\n\n") || "No module is shown in this workspace. See: ama module --help" };
  const card = cards.find(name);
  if (!wanted) return { text: cardText(card) };

  let asked: string[] = [];
  const confirm = async (facts: string[]): Promise<boolean> => {
    const [title = "", ...body] = facts;
    asked = facts;
    return answered || attendant.confirm({ title, body: body.map((fact) => `- ${fact}`).join("\n") }, signal);
  };
  const { outcome, text } = await pressButton(session, findButton(card, wanted), { signal, confirm });
  if (outcome === "failed") throw new Error(text);
  if (outcome === "done") return { text };
  return {
    text: attendant.present ? "Cancelled." : [...asked, `To go ahead: /panel ${card.id} ${wanted} yes`].join("\n"),
  };
}
