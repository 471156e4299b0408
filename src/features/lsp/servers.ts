import { readFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Config } from "../../settings/config-schema.ts";
import { ancestors, type Env, homeDir, isInside, realPath, repositoryRoot, resolvePath } from "../../system/paths.ts";

export type LspSetting = Exclude<Config["lsp"], false | undefined>;

export interface ServerChoice {
  name: string;
  extensions: string[];
  /** Undefined when none is installed. */
  command?: string[];
  /** What to do about that. */
  install: string;
  initializationOptions?: unknown;
}

interface Known {
  extensions: string;
  /** In the order in which they are looked for. */
  commands: string[];
  install: string;
  initializationOptions?: object;
}

const KNOWN: Readonly<Record<string, Known>> = {
  TypeScript: {
    extensions: ".ts .tsx .mts .cts .js .jsx .mjs .cjs",
    commands: ["tsc --lsp --stdio", "tsgo --lsp --stdio", "typescript-language-server --stdio"],
    install: "Install TypeScript 7, or typescript-language-server",
    // It would download packages.
    initializationOptions: { disableAutomaticTypingAcquisition: true },
  },
  Python: {
    extensions: ".py .pyi",
    commands: ["pyright-langserver --stdio", "basedpyright-langserver --stdio", "ty server", "pylsp"],
    install: "Install pyright",
  },
  Go: {
    extensions: ".go",
    commands: ["gopls"],
    install: "Install gopls",
    initializationOptions: { pullDiagnostics: true },
  },
  Rust: {
    extensions: ".rs",
    commands: ["rust-analyzer"],
    install: "Run: rustup component add rust-analyzer",
    initializationOptions: { checkOnSave: false, cargo: { targetDir: true } },
  },
  C: {
    extensions: ".c .h .cc .cpp .cxx .hh .hpp",
    // Its index would be written into the workspace.
    commands: ["clangd --background-index=false"],
    install: "Install clangd",
  },
};

const LANGUAGE_IDS: readonly [RegExp, string][] = [
  [/^[cm]?ts$/, "typescript"],
  [/^[cm]?js$/, "javascript"],
  [/^tsx$/, "typescriptreact"],
  [/^jsx$/, "javascriptreact"],
  [/^pyi?$/, "python"],
  [/^(?:cc|cxx|hh|hpp)$/, "cpp"],
  [/^h$/, "c"],
  [/^rs$/, "rust"],
  [/^rb$/, "ruby"],
];

export const extensionOf = (path: string): string => extname(path).toLowerCase();

export function languageIdOf(path: string): string {
  const extension = extensionOf(path).slice(1);
  return LANGUAGE_IDS.find(([pattern]) => pattern.test(extension))?.[1] ?? extension;
}

/** The project's own first, since its version is the one that its build uses. */
function searchPath(cwd: string, env: Env): string[] {
  const [top, home] = [repositoryRoot(cwd) ?? cwd, homeDir(env)];
  const own = ancestors(cwd).filter((folder) => isInside(top, folder));
  return [
    ...own.flatMap((folder) => ["node_modules/.bin", ".venv/bin", "venv/bin"].map((bin) => join(folder, bin))),
    ...(env.PATH?.split(process.platform === "win32" ? ";" : ":") ?? []),
    ...(home ? [join(home, "go/bin"), join(home, ".cargo/bin")] : []),
  ];
}

/** Before version 7, tsc is no server. And rustup has a stand-in for a component that is not installed. */
function works(name: string, path: string, env: Env): boolean {
  try {
    if (name === "tsc") {
      const beside = path.includes("node_modules/.bin")
        ? join(dirname(path), "../typescript")
        : join(realPath(path), "../..");
      return Number.parseInt(JSON.parse(readFileSync(join(beside, "package.json"), "utf8")).version, 10) >= 7;
    }
    if (name !== "rust-analyzer" || !Bun.which("rustup", { PATH: dirname(path) }) || !path.includes("cargo"))
      return true;
    const rustup = env.RUSTUP_HOME ?? join(homeDir(env) ?? "/", ".rustup");
    return [...new Bun.Glob("toolchains/*/bin/rust-analyzer*").scanSync(rustup)].length > 0;
  } catch {
    return false;
  }
}

/** The servers that a setting asks for, each with its program where that is installed. Nothing is run to find out. */
export function chooseServers(setting: LspSetting, cwd: string, env: Env): ServerChoice[] {
  const folders = searchPath(cwd, env);
  const locate = ([name = "", ...args]: string[], check: boolean): string[] | undefined => {
    const given = name.includes("/") ? resolvePath(cwd, name, env) : name;
    const found = folders.flatMap((PATH) => Bun.which(given, { PATH }) ?? []);
    const program = found.find((path) => works(name, path, env)) ?? (check ? undefined : found[0]);
    return program ? [program, ...args] : undefined;
  };
  if (setting === true)
    return Object.entries(KNOWN).map(([name, { extensions, commands, ...rest }]) => ({
      ...rest,
      name,
      extensions: extensions.split(" "),
      command: commands.map((command) => locate(command.split(" "), true)).find(Boolean),
    }));
  return Object.entries(setting).map(([name, { command, extensions, initializationOptions }]) => {
    const known = Object.values(KNOWN).find(({ commands }) =>
      commands.some((each) => command[0]?.split("/").at(-1) === each.split(" ")[0]),
    );
    return {
      name,
      extensions: extensions.map((each) => each.toLowerCase().replace(/^\*?\.?/, ".")),
      command: locate(command, false),
      install: `Install ${command[0]}, or correct lsp.${name}.command`,
      initializationOptions: initializationOptions ?? known?.initializationOptions,
    };
  });
}
