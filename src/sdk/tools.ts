/// <reference path="../assets.d.ts" />

import * as z from "zod/mini";
import { declaredSchema } from "../agent/define-tool.ts";
import type { PluginSession } from "../agent/plugin.ts";
import type { ToolDefinition } from "../agent/tool.ts";
import type { ToolPlugin } from "../protocol/program/tools.ts";
import { findShell } from "../system/processes/shell.ts";
import { bashDescription, bashSchema, bashTool } from "../tools/bash.ts";
import { EDIT, editTool } from "../tools/edit.ts";
import { GLOB, globTool } from "../tools/glob.ts";
import { GREP, grepTool } from "../tools/grep.ts";
import { READ, readTool } from "../tools/read.ts";
import { WRITE, writeTool } from "../tools/write.ts";
import { existingFolder } from "./assembly.ts";
import { backedTool } from "./backed-tool.ts";

export interface ToolOptions {
  /** The one folder that the tool works in. Without it, the tool follows each run. */
  workdir?: string;
}

type Outline<I> = Pick<ToolDefinition<I>, "name" | "description" | "permission"> & { schema: () => z.core.$ZodType<I> };

function builtIn<I>(
  outline: Outline<I>,
  define: (session: PluginSession) => ToolDefinition<I>,
  { workdir }: ToolOptions,
): ToolPlugin {
  const { name, description, permission } = outline;
  const schema = outline.schema();
  const backing = {
    define: (session: PluginSession) => ({ ...define(session), schema }) as ToolDefinition,
    builtIn: name,
    workdir: workdir && existingFolder(workdir),
  };
  const declaration = { name, description, parameters: declaredSchema(schema) };
  return backedTool(declaration, backing, { isConcurrencySafe: permission === "read" });
}

export const createNodeReadTool = (options: ToolOptions = {}): ToolPlugin => builtIn(READ, () => readTool, options);
export const createNodeWriteTool = (options: ToolOptions = {}): ToolPlugin => builtIn(WRITE, writeTool, options);
export const createNodeEditTool = (options: ToolOptions = {}): ToolPlugin => builtIn(EDIT, editTool, options);
export const createNodeGrepTool = (options: ToolOptions = {}): ToolPlugin => builtIn(GREP, grepTool, options);
export const createNodeGlobTool = (options: ToolOptions = {}): ToolPlugin => builtIn(GLOB, globTool, options);

/** `bash` without `background`: a run is over when it answers, so nothing could wait for the command. */
export function createSimpleBashTool(options: ToolOptions = {}): ToolPlugin {
  const shell = findShell(process.env);
  const schema = () => z.omit(bashSchema(), { background: true });
  const outline = { name: "bash", description: bashDescription(shell), permission: "execute", schema } as const;
  return builtIn<z.infer<ReturnType<typeof bashSchema>>>(outline, (session) => bashTool(session, shell), options);
}
