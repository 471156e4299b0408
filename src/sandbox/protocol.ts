// What ama and the sandbox say to each other, as JSON lines. A script's values travel inside as JSON text.

export const SCRIPT_NAME = "script";

/** The script's own line that is nearest the top of a stack trace. */
export const scriptLineIn = (stack = ""): number | undefined =>
  Number(new RegExp(`[( ]${SCRIPT_NAME}:(\\d+)`).exec(stack)?.[1]) || undefined;

export interface Start {
  code: string;
  prelude: string;
  maxConcurrentCalls: number;
}

export interface ScriptError {
  name: string;
  message: string;
  /** In the script, from 1. */
  line?: number;
}

export interface Answer {
  id: number;
  json?: string;
  error?: ScriptError;
}

export type Request =
  /** `call` is answered when the function settles, `ask` blocks the script until then, and `send` gets no answer. */
  | { kind: "call" | "ask" | "send"; id: number; name: string; json?: string }
  | { kind: "returned"; json?: string }
  | { kind: "threw"; error: ScriptError };
