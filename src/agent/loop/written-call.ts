import type { ToolDeclaration } from "../../model/types.ts";
import { isRecord } from "../../system/records.ts";

/** How open models' chat templates begin a call. A server that does not know the template passes it on as text. */
const OPENING = new RegExp(
  [
    "<function(?:=| name=)",
    String.raw`<(?:\w+:)?tool_call>\s*(?:[{<[]|\w+\s*[<(])`,
    String.raw`<(?:\w+:|｜DSML｜)?invoke name=`,
    "<[|｜](?:tool[_▁]calls?|python_tag)",
    String.raw`\[TOOL_CALLS\]`,
  ].join("|"),
);
const AT_LINE_START = new RegExp(`^[ \\t]{0,3}(?:${OPENING.source})`, "m");
const ENDS_AS_A_CALL = /(?:<\/[\w:｜]*(?:function|function_calls|tool_call|invoke|parameter)>|[|｜]>|[}\]])$/;
/** How the templates begin a tool's result. */
const RESULT_OPENING =
  /^\s*(?:<\|?(?:tool_(?:response|result|output)s?|function_results?)\|?>|<｜tool▁output|\[TOOL_RESULTS\])/;

function withoutCode(markdown: string): string {
  let fence: string | undefined;
  const prose = markdown.split("\n").filter((line) => {
    const found = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    const wasOpen = fence;
    fence = wasOpen ? (found?.startsWith(wasOpen) ? undefined : wasOpen) : found;
    return !wasOpen && !found;
  });
  return prose.join("\n").replace(/`[^`\n]+`/g, "``");
}

function isBareCall(text: string, tools: readonly ToolDeclaration[]): boolean {
  try {
    const [call]: unknown[] = [JSON.parse(text)].flat();
    if (!isRecord(call) || !isRecord(call.arguments ?? call.parameters)) return false;
    return !call.description && tools.some(({ name }) => name.toLowerCase() === String(call.name).toLowerCase());
  } catch {
    return false;
  }
}

/** Whether a reply holds a tool call written as text, which nothing has run. An example that is quoted as code is none. */
export function holdsWrittenCall(reply: string, tools: readonly ToolDeclaration[]): boolean {
  if (!tools.length) return false;
  const text = reply.trim();
  if (/^[{[]/.test(text) && isBareCall(text, tools)) return true;
  if (!OPENING.test(text)) return false;
  const prose = withoutCode(text);
  return AT_LINE_START.test(prose) || (OPENING.test(prose) && ENDS_AS_A_CALL.test(text.slice(-40)));
}

/** Whether the model has taken a tool's part, and replied with a result of its own making. */
export const isWrittenResult = (reply: string, tools: readonly ToolDeclaration[]): boolean =>
  tools.length > 0 && RESULT_OPENING.test(reply);
