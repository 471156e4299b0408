/**
 * The package's entry points, as in `exports` of package.json. Each is loaded when user code first names it, with
 * `require` because CommonJS cannot wait.
 */
export const ENTRY_POINTS: Readonly<Record<string, () => Record<string, unknown>>> = {
  "ama-agent": () => require("../sdk/index.ts"),
  "ama-agent/tools": () => require("../sdk/tools.ts"),
  "ama-agent/host": () => require("../sdk/host.ts"),
  "ama-agent/rpc": () => require("../rpc/index.ts"),
  "ama-agent/module": () => require("../sdk/module.ts"),
  "ama-agent/tui": () => require("../tui/index.ts"),
};
