import type { PluginSession } from "../../agent/plugin.ts";
import type { Limits } from "../../protocol/shapes.ts";
import { formatCost, formatTokens } from "../../protocol/wording.ts";
import { duration } from "../../system/text.ts";
import type { ConversationContext } from "../feature.ts";
import { changeLimits } from "./changed-limits.ts";
import type { ConversationCommand } from "./command.ts";

const KINDS = [
  { word: "turns", key: "maxTurns", unit: 1, show: String },
  { word: "cost", key: "maxCostUsd", unit: 1, show: formatCost },
  { word: "tokens", key: "maxTotalTokens", unit: 1, show: formatTokens },
  { word: "time", key: "maxTimeMs", unit: 1000, show: duration },
] as const;

const USAGE = "Write it as: /limits turns|cost|tokens|time AMOUNT|off. Cost is in dollars, and time in seconds.";

export function describeLimits({ services: { budget } }: PluginSession): string[] {
  return KINDS.flatMap(({ word, key, show }) => {
    const limit = budget.limits[key];
    return limit === undefined ? [] : `${word} ${show(budget.used[key])} of ${show(limit)}`;
  });
}

export const limitsCommand: ConversationCommand = async (conversation, args) => {
  const { session } = conversation;
  const [word, given = "", ...rest] = args.toLowerCase().split(/\s+/);
  if (word) {
    const kind = KINDS.find((each) => each.word === word);
    const amount = /^\$?\d*\.?\d+$/.test(given) ? Number(given.replace("$", "")) : 0;
    const isValid = given === "off" || (amount > 0 && (word === "cost" || word === "time" || Number.isInteger(amount)));
    if (!kind || !isValid || rest.length) throw new Error(USAGE);
    if (word === "cost" && amount && !session.model.cost)
      throw new Error("The model has no price, so a cost limit would never be reached.");
    if (word === "time" && session.run) throw new Error("A run keeps the time limit that it began with.");
    changeLimits(conversation, { [kind.key]: amount ? amount * kind.unit : undefined });
  }
  return { text: describeLimits(session).join("\n") || `There are no limits. ${USAGE}` };
};

/** Asks whether a run that a limit has ended should go on, with as much again. */
export async function offerToRaise(conversation: ConversationContext, signal: AbortSignal): Promise<void> {
  const { session } = conversation;
  const { budget, attendant } = session.services;
  const reached = KINDS.flatMap((kind) => {
    const [limit, used] = [budget.limits[kind.key], budget.used[kind.key]];
    return limit !== undefined && used >= limit ? { ...kind, raised: used + limit } : [];
  });
  if (!reached.length) return;
  const raising = reached.map(({ word, show, raised }) => `${word} to ${show(raised)}`).join(" and ");
  const options = [
    { value: "raise", label: `Raise ${raising}, and go on` },
    { value: "stop", label: "Stop here", description: "/limits sets any amount" },
  ];
  const answer = await attendant.ask({ title: "A limit has been reached", options, current: "stop" }, signal);
  if (answer !== "raise" || signal.aborted) return;
  // Time has gone on while the question was open.
  const limits: Limits = Object.fromEntries(
    reached.map(({ key }) => [key, budget.used[key] + (budget.limits[key] ?? 0)]),
  );
  changeLimits(conversation, limits);
  session.notice("The user has raised the limit that stopped you. Go on.", { wake: true });
}
