import { i as ToolPlugin } from "./shared/tools.js";
export interface ToolOptions {
  /** The one folder that the tool works in. Without it, the tool follows each run. */
  workdir?: string;
}
export declare const createNodeReadTool: (options?: ToolOptions) => ToolPlugin;
export declare const createNodeWriteTool: (options?: ToolOptions) => ToolPlugin;
export declare const createNodeEditTool: (options?: ToolOptions) => ToolPlugin;
export declare const createNodeGrepTool: (options?: ToolOptions) => ToolPlugin;
export declare const createNodeGlobTool: (options?: ToolOptions) => ToolPlugin;
/** `bash` without `background`: a run is over when it answers, so nothing could wait for the command. */
export declare function createSimpleBashTool(options?: ToolOptions): ToolPlugin;