#!/usr/bin/env bun
import {
  BUN_SHELL_FLAG,
  CLOUD_CREDENTIALS_FLAG,
  CONFINE_FLAG,
  MARKDOWN_FLAG,
  RIPGREP_FLAG,
  SANDBOX_FLAG,
} from "./system/processes/helper-flags.ts";
import { AMA_VERSION } from "./system/version.ts";

if (process.pid === 1) (await import("./system/processes/reaper.ts")).reapOrphans();

const args = process.argv.slice(2);

if (args.length === 1 && (args[0] === "--version" || args[0] === "-v")) console.log(AMA_VERSION);
else if (args[0] === SANDBOX_FLAG) await import("./sandbox/child.ts");
else if (args[0] === CONFINE_FLAG) await import("./features/os-sandbox/confine.ts");
else if (args[0] === BUN_SHELL_FLAG) await import("./system/processes/bun-shell.ts");
else if (args[0] === MARKDOWN_FLAG) await import("./features/web-fetch/child.ts");
else if (args[0] === CLOUD_CREDENTIALS_FLAG) await import("./model/clouds/credentials-child.ts");
else if (args[0] === RIPGREP_FLAG) await import("./cli/ripgrep-path.ts");
else process.exit(await (await import("./cli/dispatch.ts")).dispatch(args));
