import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Box, isolationProblem } from "../../scripts/eval/box.ts";
import { startRelay } from "../../scripts/eval/relay.ts";
import { findToolchain } from "../../scripts/eval/toolchains.ts";
import { afterTest } from "../support/cleanup.ts";
import { tempDir } from "../support/files.ts";
import { answer, startGateway } from "../support/gateway.ts";
import { until } from "../support/wait.ts";

const open = (isolated = true) => new Box({ isolated, files: {}, toolchains: [], homeFiles: (url) => ({ url }) });
const bounds = { turns: 5, outputTokens: 100, seconds: 30 };
const relayTo = (box: Box, baseUrl: string) =>
  startRelay(box.socket, { provider: "p", id: "m", api: "openai-completions", baseUrl, compat: {} }, bounds);

describe.skipIf(Boolean(isolationProblem()) || !Bun.which("curl"))("a command in a box", () => {
  // Each is tried without isolation too, which shows that it is the isolation that stops it.
  test.each([true, false])("reaches the model, and another server only without isolation (%p)", async (isolated) => {
    const model = startGateway(() => answer("From the model."));
    const other = startGateway(() => "From elsewhere.");
    const unix = join(tempDir(), "other.sock");
    const local = Bun.serve({ unix, fetch: () => new Response("From a socket.") });
    afterTest(() => local.stop(true));
    using box = open(isolated);
    using _relay = relayTo(box, model.baseUrl);
    const { stdout } = await box.shell(
      `curl -s "$(cat ~/url)/chat/completions" -d {}; curl -s "$(cat ~/url)/files" -d {}
       curl -s ${other.baseUrl}; curl -s --unix-socket ${unix} http://localhost/`,
      { online: true },
    );
    expect(stdout).toContain("From the model.");
    expect(model.bodies).toHaveLength(1);
    expect([stdout.includes("From elsewhere."), stdout.includes("From a socket.")]).toEqual([!isolated, !isolated]);
  });

  test("has not even the model unless it is online", async () => {
    const model = startGateway(() => answer("Hello."));
    using box = open();
    using _relay = relayTo(box, model.baseUrl);
    const { code } = await box.shell('curl -s "$(cat ~/url)/chat/completions" -d {}');
    expect([code, model.bodies]).toEqual([7, []]);
  });

  test.each([true, false])("reads and writes outside only without isolation (%p)", async (isolated) => {
    const outside = tempDir({ "notes.txt": "Private." });
    Bun.spawnSync(["chmod", "-R", "a+rwX", outside]);
    using box = open(isolated);
    const { stdout } = await box.shell(`cat ${outside}/notes.txt; ls ${import.meta.path}; touch ${outside}/new`);
    const reached = [stdout.includes("Private."), stdout.includes("box.test"), existsSync(join(outside, "new"))];
    expect(reached).toEqual([!isolated, !isolated, !isolated]);
  });

  test("has no privileges, none of the user's variables and a read-only system", async () => {
    process.env.EVAL_TEST_SECRET = "hunter2";
    afterTest(() => delete process.env.EVAL_TEST_SECRET);
    using box = new Box({ isolated: true, files: {}, toolchains: [findToolchain("javascript")!] });
    const { stdout } = await box.shell("id -u; cat /proc/self/status /proc/*/environ /proc/self/mounts");
    expect(stdout).toStartWith("65534\n");
    expect(stdout).toMatch(/CapPrm:\s+0+\nCapEff:\s+0+\n.*NoNewPrivs:\s+1/s);
    expect(stdout).toMatch(/ \/usr \S+ ro,/);
    expect(stdout).not.toContain("hunter2");
  });

  test("is killed when its time is up, with the daemons that it started", async () => {
    const mark = `600.${process.pid}`;
    const isRunning = () =>
      readdirSync("/proc").some((pid) => {
        try {
          return readFileSync(`/proc/${pid}/cmdline`, "latin1") === `sleep\0${mark}\0`;
        } catch {
          return false;
        }
      });
    using box = open();
    const ran = box.shell(`setsid sleep ${mark} & wait`, { seconds: 2 });
    await until(isRunning);
    expect((await ran).timedOut).toBe(true);
    await until(() => !isRunning());
  });
});
