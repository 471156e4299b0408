import { describeCall } from "../../protocol/call-text.ts";
import { textOf } from "../../protocol/content.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import { describeRetry } from "../../protocol/wording.ts";
import { inert, oneLine } from "../../system/text.ts";

/** What must be said even when nobody watches: warnings, and why there is a wait. */
export function diagnosticFor(event: AgentEvent): string | undefined {
  if (event.type === "notification") return event.level === "warn" ? `warning: ${event.message}` : event.message;
  if (event.type === "agent_settled") return event.warning;
  return event.type === "retry" ? describeRetry(event) : undefined;
}

/** A line for each step of a run. The last answer is left out, since it goes to standard output. */
export function progressLines(write: (line: string) => void): (event: AgentEvent) => void {
  return (event) => {
    if (event.type === "message_end" && event.finishReason === "toolUse" && event.text.trim())
      write(inert(event.text.trim()));
    else if (event.type === "tool_execution_start")
      write(inert(`${event.parentToolCallId ? "  " : ""}> ${describeCall(event.toolName, event.input)}`));
    else if (event.type === "tool_execution_end" && event.isError) {
      const lines = textOf(event.result.content).trim().split("\n");
      write(
        inert(
          `  failed: ${oneLine((event.category === "command" && event.result.details ? lines.at(-1) : lines[0]) ?? "", 200)}`,
        ),
      );
    }
  };
}
