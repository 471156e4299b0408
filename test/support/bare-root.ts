import { type Files, tempDir } from "./files.ts";
import { AMA, KEY } from "./world.ts";

const unshare = [Bun.which("unshare") ?? "unshare", "--map-root-user", "--root"];

export const canChangeRoot = Boolean(Bun.which("unshare")) && Bun.spawnSync([...unshare, "/", "true"]).success;

export const canMountProc =
  canChangeRoot && Bun.spawnSync([...unshare, "/", "--pid", "--fork", "--mount-proc", "true"]).success;

/** A root folder with only the binary, `programs`, the libraries that they need, and `files`. */
export function bareRoot(files: Files, programs: string[] = []) {
  const root = tempDir(files);
  const libraries = Bun.spawnSync(["ldd", AMA, ...programs])
    .stdout.toString()
    .match(/\/\S+\.so\S*/g)!;
  Bun.spawnSync(["cp", "--parents", "--dereference", ...new Set(libraries), root]);
  Bun.spawnSync(["cp", AMA, `${root}/ama`]);
  for (const program of programs) Bun.spawnSync(["cp", program, root]);

  /** Runs the binary in /work, with no HOME. `proc` mounts one on the root's empty /proc. */
  async function run(
    modelUrl: string,
    args: string[],
    { proc = false, ...more }: { proc?: boolean; env?: object } = {},
  ) {
    const env = { PATH: "/bin", OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${modelUrl}/v1`, ...more.env };
    const mounts = proc ? ["--pid", "--fork", "--mount-proc"] : [];
    const child = Bun.spawn([...unshare, root, ...mounts, "--wd=/work", "/ama", ...args], { env, stderr: "pipe" });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { stdout, stderr, code };
  }
  return { root, run };
}
