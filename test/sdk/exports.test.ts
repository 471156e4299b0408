import { expect, test } from "bun:test";

// Each of these is a promise: a name may be added, and never taken away.
const EXPORTS = {
  "ama-agent": `AMA_VERSION ASK_USER_QUESTION_TOOL_NAME Agent AgentRegistry BASH_TOOL_NAME COMPACT_SYSTEM_PROMPT
    DANGEROUS_COMMANDS DEFAULT_ALLOWED_RULES FileMemoryStore HookManager PermissionManager RESTRICTED_TOOLS SAFE_COMMANDS
    SkillRegistry SubagentManager TelemetryManager ToolManager applyPluginPackage autoCompact buildCompactMessages
    contextCollapse createAgentRegistryFromConfig createAgentSession createAutoCompactState createSkillTool
    decideDeferredTools defineTool isPromptTooLongError microCompact nativeStream parseSkillMarkdown raceWithAbort reactiveCompact
    registerMcpClient registerMcpServer renderAvailableSkills searchDeferredTools serializeAgentEvents snipCompact
    toChatCompletionsStream toMcpToolName toolExecution unapplyPluginPackage`,
  "ama-agent/tools": `createNodeEditTool createNodeGlobTool createNodeGrepTool createNodeReadTool createNodeWriteTool
    createSimpleBashTool`,
  "ama-agent/rpc": "RPC_PROTOCOL_VERSION RpcClient defineTool lineLink rpcJsonSchema serverLink startSession",
  "ama-agent/module": "libInstallCommand sessionIdOf",
  "ama-agent/host": "HOST_API_VERSION",
};

test.each(Object.entries(EXPORTS))("%s exports what it has promised, and no more", async (name, names) => {
  expect(Object.keys(await import(name)).sort()).toEqual(names.split(/\s+/));
});
