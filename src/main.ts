#!/usr/bin/env bun
import { CONFINE_FLAG } from "./features/os-sandbox/protocol.ts";
import { SANDBOX_FLAG } from "./sandbox/protocol.ts";
import { AMA_VERSION } from "./system/version.ts";

const START_UP_MS = 60;
setTimeout(() => Bun.unsafe.setJITPolicy(1), START_UP_MS).unref();

const args = process.argv.slice(2);

if (args.length === 1 && (args[0] === "--version" || args[0] === "-v")) console.log(AMA_VERSION);
else if (args[0] === SANDBOX_FLAG) await import("./sandbox/child.ts");
else if (args[0] === CONFINE_FLAG) await import("./features/os-sandbox/confine.ts");
else process.exit(await (await import("./cli/dispatch.ts")).dispatch(args));
