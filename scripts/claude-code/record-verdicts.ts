// Asks the real Claude Code for its verdict on each generated call, and writes them where the tests read them:
// `bun scripts/claude-code/record-verdicts.ts PATH_OF_CLAUDE [SEED] [OUTFILE]`. It talks only to the scripted model.
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { startModelServer } from "../../test/support/model-server/server.ts";
import { type Call, type Case, FILES, generateCases, STUBS } from "./cases.ts";

const KEY = "sk-ant-test-0123456789abcdef0123456789";
const QUIET = [
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  "DISABLE_TELEMETRY",
  "DISABLE_ERROR_REPORTING",
  "DISABLE_AUTOUPDATER",
];
const [claude = "", seed = "1", outfile = join(import.meta.dir, "../../test/fixtures/switching/claude-verdicts.json")] =
  process.argv.slice(2);

function put(file: string, content: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

function inputOf({ tool, subject }: Call): object {
  if (tool === "Bash") return { command: subject };
  if (tool === "Edit") return { file_path: subject, old_string: "", new_string: "x" };
  return { file_path: subject, ...(tool === "Write" && { content: "x" }) };
}

async function verdictsFor({ layer, permissions, calls }: Case) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ama-verdicts-")));
  const [project, home, bin] = ["project", "home", "bin"].map((name) => join(root, name)) as [string, string, string];
  const filled = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value).replaceAll("{project}", project).replaceAll("{home}", home));
  const settings = join(layer === "user" ? home : project, ".claude/settings.json");
  const layOut = () => {
    for (const file of FILES) put(join(root, file), "x\n");
  };
  layOut();
  put(settings, JSON.stringify({ permissions: filled(permissions) }));
  put(join(home, ".claude.json"), JSON.stringify({ projects: { [project]: { hasTrustDialogAccepted: true } } }));
  for (const stub of STUBS) {
    put(join(bin, stub), "#!/bin/sh\n");
    chmodSync(join(bin, stub), 0o755);
  }
  Bun.spawnSync(["git", "init", "-q"], { cwd: project });

  // A call that changes folder is followed by one that goes back.
  const steps = filled(calls).flatMap((call, index) => [
    { ...call, id: `toolu_${index}` },
    ...(/cd |pushd /.test(call.subject)
      ? [{ tool: "Bash" as const, subject: `cd ${project}`, id: `toolu_back${index}` }]
      : []),
  ]);
  const server = await startModelServer({
    script: () => {
      const step = steps.shift();
      if (!step) return { text: "Done." };
      layOut();
      if (/Write|Edit/.test(step.tool) && step.subject !== settings) rmSync(step.subject, { force: true });
      return { toolCalls: [{ id: step.id, name: step.tool, args: inputOf(step) }] };
    },
  });
  const mode = permissions.defaultMode ?? "default";
  const child = Bun.spawn(
    [claude, "-p", "Go", "--permission-mode", mode, "--output-format", "stream-json", "--verbose"],
    {
      cwd: project,
      env: {
        PATH: `${bin}:/usr/bin:/bin`,
        HOME: home,
        TMPDIR: join(root, "tmp"),
        ANTHROPIC_BASE_URL: server.url,
        ANTHROPIC_API_KEY: KEY,
        ...Object.fromEntries(QUIET.map((name) => [name, "1"])),
      },
      stdin: "ignore",
      stderr: "ignore",
    },
  );
  const events = (await child.stdout.text()).split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  await server.stop();
  rmSync(root, { recursive: true, force: true });
  const results = events.flatMap(({ type, message }) => (type === "user" ? message.content : []));
  return calls.map(({ tool, subject }, index) => {
    const result = results.find(({ tool_use_id }) => tool_use_id === `toolu_${index}`);
    if (!result) throw new Error(`Claude Code gave no result for ${subject}.`);
    const text = result.is_error ? String(result.content) : "";
    if (process.env.SHOW)
      console.log(JSON.stringify([permissions, tool, subject, text.replaceAll(root, "").slice(0, 200)]));
    if (!text || text.startsWith("Exit code")) return [tool, subject, "allow"];
    return [tool, subject, /denied|deny rule|No such tool/.test(text) ? "deny" : "ask"];
  });
}

const version = Bun.spawnSync([claude, "--version"], { env: {} }).stdout.toString().trim();
const recorded: string[] = [];
for (const each of generateCases(Number(seed)))
  recorded.push(JSON.stringify({ ...each, calls: await verdictsFor(each) }));
const head = JSON.stringify({ version, seed: Number(seed), files: FILES }).slice(0, -1);
writeFileSync(outfile, `${head},"cases":[\n${recorded.join(",\n")}\n]}\n`);
