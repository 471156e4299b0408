// First arguments that make the executable one of its own helper programs. See main.ts.
export const SANDBOX_FLAG = "--script-sandbox";
export const CONFINE_FLAG = "--ama-confine";
export const MODULE_PROBE_FLAG = "--module-probe";
export const BUN_SHELL_FLAG = "--bun-shell";
export const MARKDOWN_FLAG = "--html-to-markdown";
export const CLOUD_CREDENTIALS_FLAG = "--cloud-credentials";
export const RIPGREP_FLAG = "--ripgrep-path";
