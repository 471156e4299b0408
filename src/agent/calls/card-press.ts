import { textOf } from "../../protocol/content.ts";
import type { Card, CardButton } from "../../protocol/shapes.ts";
import { didYouMean } from "../../system/suggest.ts";
import { head } from "../../system/text.ts";
import type { PluginSession } from "../plugin.ts";
import type { CallSite, Confirm } from "../tool.ts";

const MAX_TOLD_CHARS = 2000;

const QUERY = "query-";

/** Whether a call is a card's query, which changes nothing. */
export const isQuery = (toolCallId: string): boolean => toolCallId.startsWith(QUERY);

export interface Press extends Pick<CallSite, "signal" | "quiet"> {
  /** The confirm bar, which is skipped for a call that only reads. Without one, only such a call runs. */
  confirm?: Confirm;
}

export interface PressResult {
  outcome: "done" | "failed" | "cancelled";
  text: string;
  structured?: unknown;
}

export function findButton({ id, buttons }: Card, wanted: string): CardButton {
  const button = buttons.find((each) => each.id.toLowerCase() === wanted.toLowerCase());
  if (button) return button;
  const ids = buttons.map((each) => each.id);
  const hint = didYouMean(wanted, ids) || (ids.length ? ` It has: ${ids.join(", ")}.` : "");
  throw new Error(`The card ${id} has no button "${wanted}".${hint}`);
}

/** Makes a button's call as the user. The model hears of one that was confirmed with its next request. */
export async function pressButton(
  session: PluginSession,
  button: Pick<CardButton, "tool" | "input">,
  press: Press,
): Promise<PressResult> {
  let confirmed: boolean | undefined;
  const confirm: Confirm = async (...shown) => {
    confirmed = (await press.confirm?.(...shown)) ?? false;
    return confirmed;
  };
  const call = { id: (press.confirm ? "press-" : QUERY) + crypto.randomUUID(), name: button.tool, input: button.input };
  const { content, isError, structured } = await session.runTool(call, { ...press, confirm, mayOnlyAsk: true });
  const text = textOf(content);
  if (confirmed === false && !press.confirm)
    return {
      outcome: "failed",
      text: `A query may only read, and this call to ${button.tool} would have to be confirmed.`,
    };
  if (confirmed === false) return { outcome: "cancelled", text };
  if (confirmed) session.notice(`The user ran ${button.tool} from a card. It answered:\n${head(text, MAX_TOLD_CHARS)}`);
  return { outcome: isError ? "failed" : "done", text, structured };
}
