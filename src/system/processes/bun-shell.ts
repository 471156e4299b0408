// `ama FLAG FOLDER COMMAND` runs a command in Bun Shell. It is a process of its own, so that it can be killed.
import { messageOf } from "../errors.ts";

const [cwd = "", raw = ""] = process.argv.slice(3);
try {
  process.exit((await Bun.$`${{ raw }}`.cwd(cwd).nothrow()).exitCode);
} catch (error) {
  console.error(`Bun Shell cannot run this: ${messageOf(error)}`);
  process.exit(2);
}
