// The child process in which a module is tried out. See features/modules/probe.ts.
import { writeFileSync } from "node:fs";
import { inspect } from "../../features/modules/authoring/inspect.ts";
import { type ProbeReport, type ProbeRequest, reportFile } from "../../features/modules/authoring/probe.ts";
import { placeOf } from "../../features/modules/mount.ts";
import { messageOf } from "../../system/errors.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { importUserCode } from "../user-code.ts";

const request: ProbeRequest = await Bun.stdin.json();
const processes = new ProcessRunner();
const { promise, resolve } = Promise.withResolvers<ProbeReport>();

function fail(error: unknown): void {
  resolve({
    failure: { message: messageOf(error), place: placeOf(error, request.file, request.folder) },
    breaches: [],
  });
}

process.chdir(request.workspace);
process.on("uncaughtException", fail);
process.on("unhandledRejection", fail);
// The delay lets what the module has left to fail in the background do so.
inspect(request, processes, importUserCode).then((report) => setTimeout(resolve, 10, report), fail);

writeFileSync(reportFile(request.scratch), JSON.stringify(await promise));
await processes.dispose();
process.exit(0);
