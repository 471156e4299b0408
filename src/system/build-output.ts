/** Folders that an install, a build or a test run makes again. */
const REMADE_FOLDERS = new Set(
  `node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular .nyc_output
   .venv venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .hypothesis
   .gradle .dart_tool .zig-cache .stack-work`.split(/\s+/),
);

/** Builds write to these, and so do people and their scripts. */
const OUTPUT_FOLDERS = new Set(["dist", "build", "target", "obj", "coverage", ".cache"]);

/** Whether what has this name holds nobody's work, wherever it is ignored. */
export const isRemade = (name: string): boolean =>
  REMADE_FOLDERS.has(name) || /\.(?:pyc|egg-info|tsbuildinfo)$|^\.(?:DS_Store|eslintcache)$/.test(name);

/** Whether an ignored folder of this name is, as a rule, written by builds. */
export const isBuildOutput = (name: string): boolean => isRemade(name) || OUTPUT_FOLDERS.has(name);
