import { writeSync } from "node:fs";
import { messageOf } from "../../system/errors.ts";
import { confine, raiseLoopback } from "./kernel.ts";
import { LOOPBACK_UP, type Walls } from "./protocol.ts";

const [walls = "", program = "", ...args] = process.argv.slice(3);
if (walls === LOOPBACK_UP) {
  raiseLoopback();
  writeSync(1, "up");
  await Bun.stdin.text();
  process.exit(0);
}
try {
  const parsed: Walls = JSON.parse(walls);
  process.chdir(parsed.cwd);
  confine(parsed);
  process.execve?.(program, [program, ...args], process.env);
} catch (error) {
  writeSync(2, `ama: the command was not run, since it could not be confined: ${messageOf(error)}\n`);
}
process.exit(126);
