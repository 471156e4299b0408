throw new Error("This part of ama-agent runs only on Bun. On Node, use startSession from ama-agent/rpc.");
export { none as libInstallCommand, none as sessionIdOf };
var none;
