import { basename, join, sep } from "node:path";
import { type Env, homeDir, realPath } from "../system/paths.ts";

const ENV_FILE = /^\.env(?:rc)?(?:$|[._~-])|\.env$/;
const TEMPLATE = /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema|md|[cm]?[jt]s)(?:$|[._-])/;
const KEY_FILE =
  /^(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?|[._]netrc|\.git-credentials|\.pgpass|\.pypirc|\.dev\.vars)$/;
const PROCESS_ENVIRONMENT = /^\/proc\/.+\/environ$/;

/** Where programs keep keys, tokens and passwords, from the home folder. */
const IN_HOME = `.ssh .gnupg .aws .azure .kube .oci .password-store .netrc .npmrc .pypirc .pgpass .my.cnf .s3cfg
  .git-credentials .vault-token .docker/config.json .cargo/credentials .cargo/credentials.toml .gem/credentials
  .m2/settings.xml .terraform.d/credentials.tfrc.json .config/gcloud .config/gh/hosts.yml .config/glab-cli
  .config/git/credentials .config/rclone .config/sops .config/op .config/doctl .config/github-copilot
  .cache/huggingface/token .local/share/keyrings .local/state/ama .claude.json .claude/.credentials.json
  .codex/auth.json .bash_history .zsh_history .mozilla .config/google-chrome .config/chromium Library/Keychains`.split(
  /\s+/,
);
const ELSEWHERE = ["/etc/shadow", "/run/secrets"];
const NAMED_BY = ["AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG", "GNUPGHOME"];

/** For a file that is a secret by its name alone, the part of that name which an allow rule has to hold. */
export function secretName(path: string): string | undefined {
  const name = basename(path).toLowerCase();
  if (ENV_FILE.test(name)) return TEMPLATE.test(name) ? undefined : ".env";
  return KEY_FILE.test(name) || PROCESS_ENVIRONMENT.test(path) ? name : undefined;
}

/** The files and folders that hold this user's credentials. */
export class Secrets {
  /** Each also with its links resolved. They need not exist. */
  readonly places: readonly string[];
  readonly #names = new Map<string, string>();

  constructor(env: Env, ownKeyFiles: readonly string[]) {
    const home = homeDir(env);
    const named = NAMED_BY.flatMap((name) => (env[name]?.startsWith("/") ? env[name] : []));
    const inHome = home ? IN_HOME.map((path) => join(home, path)) : [];
    for (const place of [...inHome, ...ELSEWHERE, ...named, ...ownKeyFiles]) {
      for (const path of [place, realPath(place)]) this.#names.set(path, basename(place).toLowerCase());
    }
    this.places = [...this.#names.keys()];
  }

  /** The name of the place for credentials that a path is in. */
  placeOf(path: string): string | undefined {
    for (let end = path.length; end > 0; end = path.lastIndexOf(sep, end - 1)) {
      const name = this.#names.get(path.slice(0, end));
      if (name) return name;
    }
    return undefined;
  }

  /** For a secret, the name that an allow rule has to hold. */
  nameOf(path: string): string | undefined {
    return this.placeOf(path) ?? secretName(path);
  }
}
