// Installs the package outside the checkout, from its tarball and from a git URL, with Bun and with npm. Each must give
// a working `ama` command, entry points that import, and types that an ordinary project accepts.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { exports, name } from "../../package.json";
import { root } from "../build.ts";
import { checkInstalled } from "./installed.ts";

const scratch = mkdtempSync(join(tmpdir(), "ama-package-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const tool = (name: string) => [process.execPath, join(root, "node_modules/.bin", name)];

await $`${process.execPath} ${join(import.meta.dir, "lib.ts")} ${scratch}/lib`;
if ((await $`diff -rq ${scratch}/lib ${root}/lib`.nothrow()).exitCode)
  throw new Error("lib/ is stale. Run: scripts/bun run build:lib");

const tarball = join(scratch, "package.tgz");
await $`${process.execPath} pm pack --quiet --filename ${tarball}`.cwd(root).quiet();

await $`${tool("publint")} run ${tarball} --strict`;
// The package is ESM only.
await $`node ${join(root, "node_modules/.bin/attw")} ${tarball} --profile esm-only --format ascii --no-definitely-typed`.quiet();

// A repository of what is tracked now, committed or not.
const repository = join(scratch, "ama.git");
const git = ["git", "-c", "user.name=check", "-c", "user.email=check@example.invalid"];
const snapshot = (await $`${git} stash create`.cwd(root).text()).trim() || "HEAD";
mkdirSync(repository);
await $`git archive ${snapshot} | tar -xC ${repository}`.cwd(root);
await $`git init -q && git add -A && ${git} commit -qm Package`.cwd(repository);

/** Bun is on the path for a project that Bun made, and for one that npm made it is not. */
function pathFor(installer: string): string {
  const folder = join(scratch, `path-${installer}`);
  mkdirSync(folder, { recursive: true });
  for (const program of installer === "bun" ? ["bun"] : ["node", "npm", "npx"]) {
    rmSync(join(folder, program), { force: true });
    symlinkSync(program === "bun" ? process.execPath : Bun.which(program)!, join(folder, program));
  }
  return `${folder}:/usr/bin:/bin`;
}

// A client's kit is lent by the page, and so has only types.
const entryPoints = Object.keys(exports).flatMap((path) => (path === "./client" ? [] : name + path.slice(1)));
const consumer = entryPoints
  .map(
    (entry, i) =>
      `import * as entry${i} from "${entry}";\n// @ts-expect-error It has types, so this name is known to be missing.\nentry${i}["no such export"]?.toString();`,
  )
  .join("\n");

for (const installer of ["bun", "npm"]) {
  for (const source of [tarball, `git+file://${repository}`]) {
    const project = mkdtempSync(join(scratch, "project-"));
    const env = { ...process.env, PATH: pathFor(installer), XDG_CACHE_HOME: join(scratch, "cache") };
    writeFileSync(join(project, "package.json"), '{"private": true, "type": "module"}');
    await $`${installer} ${installer === "bun" ? "add" : "install"} ${source}`.cwd(project).env(env).quiet();

    // The project's own Bun settings must not reach the agent.
    writeFileSync(join(project, "bunfig.toml"), 'preload = ["./missing.ts"]');
    await checkInstalled(join(project, "node_modules/.bin/ama"), project, env);
    rmSync(join(project, "bunfig.toml"));

    writeFileSync(join(project, "consumer.ts"), `${consumer}\nconsole.log(${entryPoints.map((_, i) => `entry${i}`)})`);
    await $`${process.execPath} consumer.ts`.cwd(project).quiet();
    copyFileSync(join(root, "test/fixtures/consumer.ts"), join(project, "typed.ts"));
    await $`${tool("tsc")} --init`.cwd(project).quiet();
    // The libraries' own declarations are checked too, or a type that is missing would pass as any.
    await $`${tool("tsc")} --noEmit --skipLibCheck false`.cwd(project);
    const onNode = (entry: string) =>
      $`node --input-type=module -e ${`import { defineTool } from "${entry}"`}`.cwd(project);
    await onNode(`${name}/rpc`);
    if (!(await onNode(name).nothrow().quiet()).stderr.includes("runs only on Bun"))
      throw new Error("Node is not told why.");
    console.log(
      `${installer}, from ${source === tarball ? "the tarball" : "git"}: the demo, a job, the page and ${entryPoints.length} entry points work.`,
    );
  }
}
