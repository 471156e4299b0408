import type { ToolDeclaration } from "../model/types.ts";
import type { Effects } from "../permissions/needs.ts";
import { CodedError } from "../protocol/errors.ts";
import { didYouMean } from "../system/suggest.ts";
import type { ToolDefinition } from "./tool.ts";

export type Dispose = () => void;

/** Keeps a tool from the model: it is neither offered nor callable. */
export interface Restriction {
  /** What a call is answered with. */
  reason: string;
  /** Other tools, scripts among them, may still call it. */
  nestedAllowed?: boolean;
}

export type ToolGate = (tool: ToolDefinition) => Restriction | undefined;

const MAX_NAMES_TOLD = 30;

export const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;

export const declarationOf = ({
  name,
  description,
  parameters,
  strict,
  grammar,
}: ToolDeclaration): ToolDeclaration => ({
  name,
  description,
  parameters,
  ...(strict && { strict }),
  ...(grammar && { grammar }),
});

/** The tools of one session. Gates are asked at each use, so a change in one takes effect at once. */
export class ToolRegistry {
  readonly #tools = new Map<string, ToolDefinition>();
  readonly #gates = new Set<ToolGate>();

  add(tool: ToolDefinition): Dispose {
    if (!TOOL_NAME.test(tool.name)) throw new Error(`The tool name "${tool.name}" must match ${TOOL_NAME.source}.`);
    const earlier = this.#tools.get(tool.name);
    if (earlier && tool.yields) return () => {};
    if (this.isTaken(tool.name)) throw new CodedError("tool_exists", `There is already a tool named "${tool.name}".`);
    this.#tools.set(tool.name, tool);
    return () => {
      if (this.#tools.get(tool.name) !== tool) return;
      if (earlier) this.#tools.set(tool.name, earlier);
      else this.#tools.delete(tool.name);
    };
  }

  isTaken(name: string): boolean {
    return this.#tools.has(name) && !this.#tools.get(name)?.yields;
  }

  addGate(gate: ToolGate): Dispose {
    this.#gates.add(gate);
    return () => this.#gates.delete(gate);
  }

  /** A tool by name, whatever the gates say. */
  get(name: string): ToolDefinition | undefined {
    return this.#tools.get(name);
  }

  /** What a call would do. Its input need not have been checked. */
  effectsOf(name: string, input: unknown): Effects {
    try {
      return this.get(name)?.effects?.(input) ?? {};
    } catch {
      return {};
    }
  }

  /** Every tool, whatever the gates say. */
  all(): ToolDefinition[] {
    return [...this.#tools.values()];
  }

  /** The tools that the model may call or, with `nested`, that another tool may. */
  callable(nested = false): ToolDefinition[] {
    return this.all().filter((tool) => !this.#restriction(tool, nested));
  }

  resolve(name: string, nested: boolean): { tool: ToolDefinition } | { refusal: string } {
    const tool = this.#tools.get(name);
    if (!tool) {
      const names = this.callable(nested).map((each) => each.name);
      const more = names.length > MAX_NAMES_TOLD ? ` and ${names.length - MAX_NAMES_TOLD} more` : "";
      const all = names.length ? ` The tools are: ${names.slice(0, MAX_NAMES_TOLD).join(", ")}${more}.` : "";
      const hint = didYouMean(name, names) || all;
      return { refusal: `Tool ${name} not found${hint && `.${hint}`}` };
    }
    const restriction = this.#restriction(tool, nested);
    return restriction ? { refusal: restriction.reason } : { tool };
  }

  #restriction(tool: ToolDefinition, nested: boolean): Restriction | undefined {
    let partial: Restriction | undefined;
    for (const gate of this.#gates) {
      const restriction = gate(tool);
      if (restriction && !restriction.nestedAllowed) return restriction;
      partial ??= restriction;
    }
    return nested ? undefined : partial;
  }
}
