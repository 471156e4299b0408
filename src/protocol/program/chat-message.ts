export type ContentPart = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };

/** A message as Chat Completions has it, whichever protocol the model speaks. */
export interface AgentQueryMessage {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  content?: string | ContentPart[] | null;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
  reasoning_content?: string;
  /** On a tool's result. */
  is_error?: boolean;
  /** What else a later run needs to go on from here: signed thinking, and which file was read. It is JSON. */
  ama?: unknown;
}
