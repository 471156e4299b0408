// Compiles src/main.ts into one executable: `bun scripts/build.ts [OUTFILE]`.
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { rgPath } from "@vscode/ripgrep";

const root = join(import.meta.dir, "..");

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

export async function build(outfile: string): Promise<void> {
  mkdirSync(dirname(outfile), { recursive: true });
  const unfinished = `${outfile}.${process.pid}.tmp`;
  await Bun.build({
    entrypoints: [join(root, "src/main.ts"), join(root, "src/sandbox/worker.ts")],
    define: { AMA_EXECUTABLE: "true" },
    format: "esm",
    minify: true,
    bytecode: true,
    splitting: true,
    plugins: [embedRipgrep(rgPath)],
    compile: {
      outfile: unfinished,
      // A repository's .env and bunfig.toml must never reach the agent that works in it.
      autoloadDotenv: false,
      autoloadBunfig: false,
      // Start-up code runs once, and compiling it costs more than it saves. main.ts sets this back.
      jitPolicy: 8,
    },
  });
  renameSync(unfinished, outfile);
}

if (import.meta.main) await build(resolve(process.argv[2] ?? process.env.AMA_BIN ?? join(root, "dist/ama")));
