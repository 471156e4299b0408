/// <reference path="../assets.d.ts" />

export type { WarmDecision } from "../agent/hook-events.ts";
export type { ToolResult } from "../agent/tool.ts";
export {
  type ApprovalBroker,
  HOST_API_VERSION,
  type HostAdapter,
  type HostApi,
  type HostEvents,
  type HostModule,
  type ToolContext,
  type ToolDefinition,
} from "../features/host/types.ts";
export type { ContentBlock, JsonSchema } from "../model/types.ts";
export type { ApprovalRequest } from "../protocol/shapes.ts";
export type { InstructionSource } from "../settings/instruction-text.ts";
