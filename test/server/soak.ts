import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "../../src/protocol/client.ts";
import { serverLink } from "../../src/protocol/server-link.ts";
import { jsonLines, readText } from "../support/files.ts";
import { serverWorld } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";

function seeded(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

/** Kills the server again and again under working jobs and changing clients. Gives what went wrong, and what was done. */
export async function soak({ jobs, kills, seed }: { jobs: number; kills: number; seed: number }) {
  const random = seeded(seed);
  const world = await serverWorld({
    script({ body }) {
      const name = body.messages.findLast(
        ({ role, content }: any) => role === "user" && /^task-/.test(content),
      ).content;
      const hasRun = JSON.stringify(body.messages).includes(`echo ${name} >>`);
      return hasRun
        ? { text: `answer to ${name}.`, chunkSize: 4 }
        : call("bash", { command: `echo ${name} >> ran; sleep 0.0${name.length % 9}` });
    },
  });
  const problems: string[] = [];
  const clientOf = (sessionId?: string) =>
    new Client(serverLink({ address: () => world.address()?.socket, sessionId }));
  const watch = async (sessionId: string) => {
    const client = clientOf(sessionId);
    let last: number | undefined;
    client.listen(({ type, seq }) => {
      if (last !== undefined && (type === "snapshot" ? seq <= last : seq !== last + 1))
        problems.push(`${type} had the number ${seq} after ${last}`);
      last = seq;
    });
    await client.request("subscribe");
    return client;
  };

  await world.ama(["serve", "start"]);
  const sender = clientOf();
  const ids: string[] = [];
  const sent: Promise<[string, string]>[] = [];
  for (let i = 0; i < jobs; i++) {
    const { sessionId } = await sender.request("start", { cwd: world.cwd, message: `task-${i}-0`, mode: "full-auto" });
    ids.push(sessionId);
    sent.push(Promise.resolve([sessionId, `task-${i}-0`]));
  }
  const watchers: Client[] = [];
  for (let kill = 1; kill <= kills; kill++) {
    watchers.push(await watch(ids[random(jobs)]!));
    if (watchers.length > 5) await watchers.splice(random(watchers.length), 1)[0]!.close();
    for (let i = 0; i < 3; i++) {
      const [sessionId, message] = [ids[random(jobs)]!, `task-${kill}-${i + 1}`];
      sent.push(sender.request("follow_up", { sessionId, message }).then(() => [sessionId, message]));
    }
    // The moment of the kill is the input here.
    await Bun.sleep(random(250));
    await world.kill();
    await world.ama(["serve", "start"]);
  }
  const acknowledged = await Promise.all(sent);
  await until(async () => (await world.jobs()).every(({ state }) => /done|failed|stopped/.test(state)), 120_000);
  await Promise.all([sender, ...watchers].map((client) => client.close()));

  const logs = new Map(
    ids.map((id) => [id, jsonLines(readText(world.sessionFiles().find((file) => file.includes(id))!))]),
  );
  const ran = existsSync(join(world.cwd, "ran")) ? world.read("ran").trim().split("\n") : [];
  for (const [id, name] of acknowledged) {
    const saying = (text: string) => logs.get(id)!.filter(({ message }) => message?.content[0]?.text === text).length;
    if (saying(name) !== 1 || !saying(`answer to ${name}.`))
      problems.push(`${name} was asked ${saying(name)} times, and answered ${saying(`answer to ${name}.`)} times`);
    if (ran.filter((each) => each === name).length > 1) problems.push(`${name} ran twice`);
    const messages = logs.get(id)!.flatMap(({ message }) => message ?? []);
    const made = messages.findIndex(({ content }) => content[0]?.input?.command.startsWith(`echo ${name} `));
    const result = messages.slice(made).find(({ role }) => role === "tool");
    if (!ran.includes(name) && !/partly run/.test(result?.content[0].text))
      problems.push(`${name} did not run, and the model was told: ${result?.content[0].text}`);
  }
  for (const { state, error } of await world.jobs()) if (state !== "done") problems.push(`A job is ${state}: ${error}`);
  return { problems, prompts: acknowledged.length, commands: ran.length };
}
