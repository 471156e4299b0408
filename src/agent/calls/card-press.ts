import { textOf } from "../../protocol/content.ts";
import type { Card, CardButton } from "../../protocol/shapes.ts";
import { didYouMean } from "../../system/suggest.ts";
import { head } from "../../system/text.ts";
import type { PluginSession } from "../plugin.ts";

const MAX_TOLD_CHARS = 2000;

export interface Press {
  signal: AbortSignal;
  /** The confirm bar. It is given what the call would do, a fact a line, and is skipped for a call that only reads. */
  confirm(facts: string[]): Promise<boolean>;
}

export interface PressResult {
  outcome: "done" | "failed" | "cancelled";
  text: string;
}

export function findButton({ id, buttons }: Card, wanted: string): CardButton {
  const button = buttons.find((each) => each.id.toLowerCase() === wanted.toLowerCase());
  if (button) return button;
  const ids = buttons.map((each) => each.id);
  const hint = didYouMean(wanted, ids) || (ids.length ? ` It has: ${ids.join(", ")}.` : "");
  throw new Error(`The card ${id} has no button "${wanted}".${hint}`);
}

/** Makes a button's call as the user. The model hears of one that was confirmed with its next request. */
export async function pressButton(session: PluginSession, button: CardButton, press: Press): Promise<PressResult> {
  let confirmed: boolean | undefined;
  const confirm = async (facts: string[]): Promise<boolean> => {
    confirmed = await press.confirm(facts);
    return confirmed;
  };
  const call = { id: `press-${crypto.randomUUID()}`, name: button.tool, input: button.input };
  const { content, isError } = await session.runTool(call, { signal: press.signal, confirm });
  const text = textOf(content);
  if (confirmed === false) return { outcome: "cancelled", text };
  if (confirmed) session.notice(`The user ran ${button.tool} from a card. It answered:\n${head(text, MAX_TOLD_CHARS)}`);
  return { outcome: isError ? "failed" : "done", text };
}
