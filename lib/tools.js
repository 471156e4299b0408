throw new Error("This part of ama-agent runs only on Bun. On Node, use startSession from ama-agent/rpc.");
export { none as createNodeEditTool, none as createNodeGlobTool, none as createNodeGrepTool, none as createNodeReadTool, none as createNodeWriteTool, none as createSimpleBashTool };
var none;
