// Prints where ripgrep is, for a program that has bundled the SDK.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { userDirs } from "../settings/dirs.ts";
import { locateRipgrep } from "../system/processes/ripgrep.ts";

const { data } = userDirs(process.env);
console.log(await locateRipgrep([() => data && join(data, "bin"), () => mkdtempSync(join(tmpdir(), "ama-"))]));
