// Compiles src/main.ts into one executable for this machine: `bun scripts/build.ts [OUTFILE]`.
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { declaredSchema, FIXED_INPUTS } from "../src/agent/define-tool.ts";
import "../src/runtime/features.ts";
import { buildPage } from "../src/server/page/build.ts";

export const root = join(import.meta.dir, "..");

const lacksGlibc = process.platform === "linux" && !(process.report.getReport() as any).header.glibcVersionRuntime;
export const HOST_TARGET = `${process.platform.replace("win32", "windows")}-${process.arch}${lacksGlibc ? "-musl" : ""}`;

/** Replaces the module that finds ripgrep in node_modules with one that embeds it. */
const embedRipgrep = (path: string): Bun.BunPlugin => ({
  name: "embed-ripgrep",
  setup(build) {
    build.onLoad({ filter: /ripgrep-source\.ts$/ }, () => ({
      loader: "ts",
      contents: `import path from ${JSON.stringify(path)} with { type: "file" };
        export const ripgrepSource = { path, embedded: true };`,
    }));
  },
});

/** Replaces the module that builds the page on first use with one that embeds it. */
const embedPage = (path: string): Bun.BunPlugin => ({
  name: "embed-page",
  setup(build) {
    build.onLoad({ filter: /page-source\.ts$/ }, () => ({
      loader: "ts",
      contents: `import path from ${JSON.stringify(path)} with { type: "file" };
        export const loadPage = () => Bun.file(path).json();`,
    }));
  },
});

/** Building the built-in tools' schemas and their JSON form took an eighth of ama's start. */
const prebuildParameters: Bun.BunPlugin = {
  name: "prebuild-parameters",
  setup(build) {
    const table = Object.fromEntries([...FIXED_INPUTS].map(([schema, name]) => [name, declaredSchema(schema())]));
    build.onLoad({ filter: /prebuilt-parameters\.ts$/ }, () => ({
      loader: "ts",
      contents: `export const PREBUILT_PARAMETERS = JSON.parse(${JSON.stringify(JSON.stringify(table))});`,
    }));
  },
};

const OPENAI_RESOURCES =
  /^import .* from "\.\/resources\/.*|^ +this\.\w+ = new API\.\w+\(this\);|^OpenAI\.\w+ = [A-Z]\w+;/gm;

/** OpenAI's client loads and builds every part of its API, a tenth of ama's start. ama calls only `post`. */
const withoutOpenAIResources: Bun.BunPlugin = {
  name: "without-openai-resources",
  setup(build) {
    build.onLoad({ filter: /openai[/\\]client\.mjs$/ }, async ({ path }) => ({
      loader: "js",
      contents: (await Bun.file(path).text()).replace(OPENAI_RESOURCES, ""),
    }));
  },
};

/** BullMQ can use these, and ama has it use Bun's client. The first would load an addon from the build machine's path. */
const withoutOtherBackends: Bun.BunPlugin = {
  name: "without-other-backends",
  setup(build) {
    build.onResolve({ filter: /^(?:msgpackr-extract|ioredis|pg)$/ }, ({ path }) => ({ path, namespace: "absent" }));
    build.onLoad({ filter: /./, namespace: "absent" }, ({ path }) => ({
      loader: "js",
      contents: `module.exports = undefined; throw new Error("${path} is not part of ama.");`,
    }));
  },
};

/** Gives the source files that went into the executable. */
export async function build(
  outfile: string,
  {
    target = HOST_TARGET,
    ripgrep = rgPath,
    releaseUrl,
    bytecodeOrder,
  }: { target?: string; ripgrep?: string; releaseUrl?: string; bytecodeOrder?: string[] } = {},
): Promise<string[]> {
  mkdirSync(dirname(outfile), { recursive: true });
  const suffix = target.startsWith("windows") ? ".exe" : "";
  const name = basename(outfile, suffix) + suffix;
  const unfinished = join(dirname(outfile), `${process.pid}.${name}`);
  const page = await buildPage();
  const pageFile = join(mkdtempSync(join(tmpdir(), "ama-page-")), "page.data");
  writeFileSync(pageFile, JSON.stringify(page.files));
  const { metafile } = await Bun.build({
    entrypoints: [join(root, "src/main.ts"), join(root, "src/sandbox/worker.ts")],
    define: { AMA_BUILD: JSON.stringify({ target, releaseUrl }) },
    format: "esm",
    minify: true,
    bytecode: true,
    splitting: true,
    metafile: true,
    plugins: [
      embedRipgrep(ripgrep),
      embedPage(pageFile),
      prebuildParameters,
      withoutOpenAIResources,
      withoutOtherBackends,
    ],
    compile: {
      outfile: unfinished,
      ...(target !== HOST_TARGET && { target: `bun-${target}` as Bun.Build.CompileTarget }),
      // A repository's .env and bunfig.toml must never reach the agent that works in it.
      autoloadDotenv: false,
      autoloadBunfig: false,
      // So that the packages which a host adapter or a module imports can be resolved. It runs no code.
      autoloadPackageJson: true,
      // An agent mostly waits, and compiling code that runs once a turn costs more time and memory than it saves.
      jitPolicy: 30,
      trim: true,
      bytecodeOrder,
    },
  }).finally(() => rmSync(dirname(pageFile), { recursive: true }));
  renameSync(unfinished, join(dirname(outfile), name));
  return [...Object.keys(metafile!.inputs), ...page.inputs].map((file) => resolve(file));
}

if (import.meta.main) await build(resolve(process.argv[2] ?? process.env.AMA_BIN ?? join(root, "dist/ama")));
