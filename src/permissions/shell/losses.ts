import { tmpdir } from "node:os";
import { basename, dirname, join, sep } from "node:path";
import { homeDir, isInside, realPath, repositoryRoot } from "../../system/paths.ts";
import { withoutLeadingOptions } from "../command-match.ts";
import { UNKNOWN } from "../needs.ts";
import type { ShellSite } from "./findings.ts";
import { Options } from "./options.ts";
import type { ProgramCall } from "./program.ts";
import { type Arg, isKnown, literal } from "./scope.ts";
import { isDirectory } from "./tree.ts";
import { isMadeAgain, unsavedAt } from "./unsaved.ts";

const NO_REWIND = "which rewind cannot bring back";
const DELETES = "deletes data that rewind cannot bring back";

/** Each is matched against the command's words, with a space after the last. */
const FOR_GOOD: readonly [why: string, ...patterns: RegExp[]][] = [
  [
    DELETES,
    /^aws (?:s3 (?:rm|rb|sync .*--delete) |\S+ (?:batch-)?(?:delete|terminate|purge|deregister|schedule-key-deletion)\b)/,
    /^(?:gcloud|az|doctl|oci|hcloud|scw|linode-cli|ibmcloud|eksctl|fly|flyctl|heroku|vercel|netlify|wrangler|firebase|railway|supabase|turso|neonctl|pscale|vault|etcdctl|bq|gsutil|s3cmd|s5cmd|mc|azcopy) (?:[^\s-]\S* ){0,4}(?:\S+:)?(?:delete\S*|destroy|purge|terminate|remove|reset|del|r[mb]) /,
    /^gsutil rsync .*-\w*d|^gcloud storage rsync .*--delete|^rclone (?:delete\w*|purge|sync|move\w*|cleanup) /,
    /^(?:docker|podman|nerdctl) (?:volume (?:rm|remove)|system reset) /,
    /^(?:docker|podman|nerdctl)(?:[ -]compose (?:\S+ )*?(?:down|rm)| (?:container )?rm) (?:\S+ )*(?:-[a-z]*v[a-z]*|--volumes(?:=true)?) /,
    /^(?:kubectl|oc) delete (?!(?:-\S+ (?:\S+ )?)*(?:po|pods?)[ /])|^helm (?:uninstall|delete|del|un) /,
    /^(?:gh|glab) (?:\S+ delete(?:-asset)?|repo archive) |^(?:gh|glab) api .*(?:-X ?|--method[ =])DELETE /i,
    /^curl (?!.*\b(?:localhost|127\.0\.0\.1)\b).*(?:-[a-z]*X ?|--request[ =])DELETE /i,
    /^(?:redis|valkey)-cli (?:\S+ )*flush(?:all|db) |^mysqladmin (?:\S+ )*drop |^dropuser |^pg_restore .*(?:--clean|-c) /i,
    /^prisma (?:migrate reset|db push .*--(?:force-reset|accept-data-loss)) |^(?:rails|rake) .*db:(?:drop|reset|purge)\b/,
    /\b(?:manage\.py|django-admin) (?:flush|reset_db) |\bartisan (?:migrate:(?:fresh|reset|refresh)|db:wipe) |^mix ecto\.(?:drop|reset) /,
    /^(?:zfs|zpool) destroy |^(?:lv|vg|pv)remove |^btrfs subvolume delete |^(?:restic|borg) (?:forget|prune|delete) /,
    /^(?:vagrant destroy|virsh undefine|userdel|deluser) |^git (?:prune |gc .*--prune=(?:now|all) )/,
  ],
  [
    "changes infrastructure, which rewind cannot undo",
    /^(?:terraform|tofu|terragrunt) (?:run-all )?(?:apply|destroy|state (?:rm|push)|workspace delete) /,
    /^pulumi (?:up|update|down|stack rm) |^(?:cdk|cdktf|sam|serverless|sls|sst) (?:deploy|destroy|delete|remove) /,
  ],
  [
    "publishes for good",
    /^(?:gh|glab) (?:[pm]r merge|release (?:create|upload)|gist create|issue transfer|repo (?:create .*--public|edit .*--visibility\S*)) /,
    /^gh api .*\/merges? |^(?:docker|podman)(?:[ -]compose| image| manifest)? push |^docker (?:buildx )?build .*--push /,
    /^(?:helm|dotnet nuget|nuget|pod trunk) push |^(?:hatch|flit|pdm|vsce|ovsx|lerna|changeset|deno|jsr|(?:dart|flutter) pub) publish /,
    /^mvnw? (?:\S+ )*deploy |^gradlew? (?:\S+ )*publish(?!ToMavenLocal)|^mix hex\.publish |^goreleaser release (?!.*--snapshot)/,
    /^npm deprecate |^(?:cargo|gem) yank |^semantic-release /,
  ],
];
const ONLY_PRETENDS = /^--(?:dry-?run(?:=(?:true|client|server))?|help)$/;
const DATABASE_CLIENT = /^(?:psql|mysql|mariadb|mongo|mongosh|clickhouse(?:-client)?|cqlsh|sqlcmd)$/;
const DROPS =
  /\b(?:drop\s+(?:table|database|schema|keyspace|column)|truncate\s|delete\s+from)|\.(?:drop\w*|deleteMany)\(/i;

/** Whether a path is in a folder for temporary files, and is not that folder. */
export function isScratch(path: string, { env }: ShellSite): boolean {
  const home = homeDir(env);
  const temporary = [env.TMPDIR ?? tmpdir(), "/tmp", "/var/tmp"].map((folder) => realPath(folder));
  return (
    temporary.some((folder) => path !== folder && isInside(folder, path)) && !(home && isInside(realPath(home), path))
  );
}

/** What would be gone for good with `path`. */
function lostWith(path: string, site: ShellSite, names?: string[]): string | undefined {
  const [root] = site.roots.filter((folder) => isInside(folder, path)).sort((a, b) => b.length - a.length);
  if (root) {
    // Whoever turned snapshots off is still asked about a whole folder, and not about each file.
    const isWaived = root === site.withoutSnapshots && (names !== undefined || !isDirectory(path));
    return unsavedAt(path, { root, saved: isWaived || (site.saved?.includes(root) ?? false), env: site.env }, names);
  }
  if (site.confinedTo && !site.confinedTo.some((folder) => isInside(realPath(folder), path))) return undefined;
  const isCache = path.split(sep).some((name) => name === ".cache" || name === "node_modules");
  return isScratch(path, site) || isCache || isMadeAgain(basename(path)) || path.startsWith("/dev/") ? undefined : path;
}

/** Where each operand is. A link is itself, and not its target. */
function pathsOf(targets: Arg[], { scope, walker: { findings } }: ProgramCall): string[] {
  return targets.flatMap((target) =>
    findings.places(target, scope).flatMap((place) => {
      if (!place) return [];
      return /\/\.?$|\.\./.test(target.text) ? place.path : join(realPath(dirname(place.given)), basename(place.given));
    }),
  );
}

/** Why deleting these cannot be undone, if it cannot. With `names`, only what fits one of them is deleted. */
export function deletionLoss(targets: Arg[], invocation: ProgramCall, names?: string[]): string | undefined {
  for (const target of targets) {
    const listing = [target.listing, target.mayName].find((each) => each?.cwd === invocation.scope.cwd);
    for (const path of pathsOf(listing?.folders.map(literal) ?? [target], invocation)) {
      const lost = lostWith(path, invocation.walker.findings.site, listing ? listing.names : names);
      if (lost) return `deletes ${lost}, ${NO_REWIND}`;
    }
  }
  return undefined;
}

function moveLoss(invocation: ProgramCall): string | undefined {
  const { site } = invocation.walker.findings;
  const options = new Options(invocation.args, "-t --target-directory -S --suffix");
  const sources = [...options.operands];
  const target = options.values("-t --target-directory")[0] ?? sources.pop() ?? literal(".");
  const isThrownAway = pathsOf([literal(join(target.text, "x"))], invocation).some(
    (path) => (isScratch(path, site) || path.startsWith("/dev/")) && !site.roots.some((root) => isInside(root, path)),
  );
  const home = realPath(homeDir(site.env) ?? "/");
  for (const path of pathsOf(sources, invocation)) {
    const isVital = basename(path) === ".git" || [home, ...site.roots].some((folder) => isInside(path, folder));
    if (isVital || (isThrownAway && lostWith(path, site))) return `moves ${path} away, ${NO_REWIND}`;
  }
  return undefined;
}

/** Why putting files back as git has them cannot be undone, if it cannot. */
export function restoreLoss(paths: Arg[], invocation: ProgramCall): string | undefined {
  const { site } = invocation.walker.findings;
  const isSaved = (path: string): boolean =>
    (site.saved?.some((root) => isInside(root, path)) ?? false) && (isDirectory(path) || !lostWith(path, site));
  const { cwd } = invocation.scope;
  // A path that cannot be told is somewhere in the repository.
  const anywhere = paths.every(isKnown) ? [] : [repositoryRoot(cwd) ?? cwd];
  const covered = cwd !== UNKNOWN && [...anywhere, ...pathsOf(paths, invocation)].every(isSaved);
  return covered ? undefined : `can discard uncommitted work, ${NO_REWIND}`;
}

/** Why a command asks in `full-auto` although it is not dangerous: what it does is beyond the reach of rewind. */
export function lossOf(invocation: ProgramCall): string | undefined {
  const { name, args, scope } = invocation;
  if (/^(?:rm|unlink|truncate|rimraf)$/.test(name))
    return deletionLoss(new Options(args, name === "truncate" ? "-s --size -r" : "").operands, invocation);
  if (name === "mv") return moveLoss(invocation);
  const texts = args.map(({ text }) => text);
  if (texts.some((text) => ONLY_PRETENDS.test(text))) return undefined;
  const isClient = [name, ...(/^(?:docker|podman|kubectl|ssh)/.test(name) ? texts : [])].some((word) =>
    DATABASE_CLIENT.test(word),
  );
  if (isClient && DROPS.test([...texts, scope.input?.text ?? ""].join(" "))) return DELETES;
  if (name === "ssh" && /(?:^|[\s;&|])(?:rm -\w*[rR]|mkfs|dropdb )/.test(texts.join(" ")))
    return "deletes data on another machine";
  const words = texts.slice(0, 24).map((text) => text.slice(-60).replace(/\s/g, "_"));
  const lines = withoutLeadingOptions(words).map((rest) => `${[name, ...rest].join(" ")} `);
  return FOR_GOOD.find(([, ...patterns]) => patterns.some((pattern) => lines.some((line) => pattern.test(line))))?.[0];
}
