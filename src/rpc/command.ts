import type * as z from "zod/mini";
import type { Runtime } from "../runtime/runtime.ts";

export interface CommandContext {
  runtime: Runtime;
  /** Aborted by a later `abort`, and when ama ends. */
  signal: AbortSignal;
  /** Lets the commands after this one go ahead, before it is answered. */
  release(): void;
}

export interface RpcCommandSpec<
  I extends z.core.$ZodShape = z.core.$ZodShape,
  O extends z.ZodMiniType = z.ZodMiniType,
> {
  about: string;
  /** Its fields, besides `id` and `type`. */
  input: I;
  /** The `data` of its response. */
  output: O;
  /** It answers something that an earlier command may be waiting for, and so does not wait its turn. */
  immediate?: boolean;
  run(input: z.output<z.ZodMiniObject<I>>, context: CommandContext): z.output<O> | Promise<z.output<O>>;
}

export const defineCommand = <I extends z.core.$ZodShape, O extends z.ZodMiniType>(
  spec: RpcCommandSpec<I, O>,
): RpcCommandSpec<I, O> => spec;

export function requireIdle({ session }: Runtime): void {
  if (session.run) throw Object.assign(new Error("That has to wait until the agent has stopped."), { code: "busy" });
}
