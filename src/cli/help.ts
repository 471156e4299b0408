import type { Command } from "./command.ts";
import { table } from "./console.ts";

export function helpText(command: Command, subcommands: (readonly [string, string])[] = []): string {
  const block = (title: string, body: string): string => body && `${title}:\n${body}`;
  const commandLines = (lines: string[]): string => lines.map((line) => `  ${line}`).join("\n");
  return [
    command.about,
    block("Usage", commandLines(command.usage.map((form) => `ama ${form}`))),
    block("Commands", table(subcommands, "  ")),
    block("Flags", table(command.flags, "  ")),
    block("Examples", commandLines(command.examples)),
  ]
    .filter(Boolean)
    .join("\n\n");
}
