import type { ModelRef } from "./shapes.ts";

export const modelName = ({ provider, id }: ModelRef): string => `${provider}/${id}`;

export function textOf(content: string | readonly { type: string; text?: string }[]): string {
  if (typeof content === "string") return content;
  let text: string | undefined;
  for (const block of content)
    if (block.type === "text") text = text === undefined ? block.text : `${text}\n${block.text}`;
  return text ?? "";
}

/** The `/name` command that a text is, if it is one: `/usr/bin is full` is a prompt. */
export function slashCommandIn(text: string): { name: string; args: string } | undefined {
  const [, name, args = ""] = /^\/([\p{L}\p{N}_:-][\p{L}\p{N}_:.-]*)(?:\s+(.*))?$/su.exec(text) ?? [];
  return name === undefined ? undefined : { name, args };
}
