export { Client as RpcClient } from "../protocol/client.ts";
export type { CommandType as RpcCommandType, Fields as RpcFields } from "../protocol/commands.ts";
export type { NumberedEvent as RpcEvent } from "../protocol/events.ts";
export type { JobView as RpcJob } from "../protocol/jobs.ts";
export { rpcJsonSchema } from "../protocol/json-schema.ts";
export type { Lines as RpcLines } from "../protocol/line-link.ts";
export { lineLink } from "../protocol/line-link.ts";
export type {
  Command as RpcCommand,
  Hello as RpcHello,
  Link as RpcLink,
  ProtocolMessage as RpcMessage,
  Response as RpcResponse,
} from "../protocol/messages.ts";
export type * from "../protocol/program/types.ts";
export type { Data as RpcData } from "../protocol/responses.ts";
export { type ServerLinkOptions, serverLink } from "../protocol/server-link.ts";
export type { View as RpcView } from "../protocol/shapes.ts";
export { PROTOCOL_VERSION as RPC_PROTOCOL_VERSION } from "../protocol/vocabulary.ts";
export { type CallContext, defineTool, type ProgramTool, type ToolDefinition } from "./callbacks.ts";
export { type RpcSession, type RpcSessionOptions, startSession } from "./session.ts";
