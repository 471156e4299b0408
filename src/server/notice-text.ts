import type { Notice } from "../protocol/notice.ts";
import { SHORT_ID_LENGTH } from "../protocol/vocabulary.ts";
import { formatCost } from "../protocol/wording.ts";
import { inert, oneLine } from "../system/text.ts";

function sentenceOf({ sessionId, name, title, cwd, state, error, branch, costUsd, requests }: Notice): string {
  const id = sessionId.slice(0, SHORT_ID_LENGTH);
  const happened = state === "waiting" ? "is waiting for you" : state === "failed" ? "has failed" : `is ${state}`;
  const facts = [branch, costUsd !== undefined && formatCost(costUsd)].filter(Boolean).join(", ");
  const asked = requests.map(({ requestId, toolName, subject = "" }) =>
    toolName
      ? `Allow ${toolName} ${subject}?\nama jobs approve ${id} --request ${requestId}`
      : `${subject}\nama attach ${id}`,
  );
  const lines = [`"${oneLine(name ?? title, 80)}" in ${cwd} ${happened}${facts && ` (${facts})`}.`, error, ...asked];
  return inert([...lines, state === "interrupted" && `ama jobs resume ${id}`].filter(Boolean).join("\n"));
}

export function noticeRequest(
  notice: Notice,
  format: "json" | "slack" | "ntfy",
): { headers: Record<string, string>; body: string } {
  const asJson = (value: object) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(value) });
  if (format === "json") return asJson(notice);
  const text = sentenceOf(notice);
  // Slack would take <!channel> and <url|label> for its own.
  if (format === "slack")
    return asJson({
      text: text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
      mrkdwn: false,
      unfurl_links: false,
    });
  const headers = {
    "content-type": "text/plain; charset=utf-8",
    title: `ama: job ${notice.state}`,
    priority: notice.state === "done" ? "default" : "high",
  };
  return { headers, body: text };
}
