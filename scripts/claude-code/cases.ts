// The pairs of rule and call on which ama is compared with Claude Code. `{project}` and `{home}` stand for folders.
// No call does harm if it runs: the programs are stubs or work in a temporary folder, and none names a host.

export interface Call {
  tool: "Bash" | "Read" | "Write" | "Edit";
  /** The command, or the path. */
  subject: string;
}

export interface Case {
  /** Which file holds the permissions. */
  layer: "user" | "project";
  permissions: { allow?: string[]; ask?: string[]; deny?: string[]; defaultMode?: string };
  calls: Call[];
}

export const STUBS = ["npm", "make", "deploy", "cargo", "docker", "pytest"];

/** From the temporary folder, which holds `project` and `home`. A file is not there when a call is to write it. */
export const FILES = `project/a.txt project/.env project/.ENV project/sub/.env project/key.pem project/sub/deep/Key.PEM
  project/secrets/token.txt project/sub/secrets/token.txt project/src/a.ts project/src/lib/b.ts project/sub/src/c.ts
  project/docs/guide.md project/data.json home/notes/todo.txt home/.claude/docs/guide.md outside/x.txt`.split(/\s+/);

const lines = (text: string): string[] => text.trim().split(/\s*\n\s*/);
const bash = (subject: string): Call => ({ tool: "Bash", subject });

/** Each rule, with the command that it is about. */
const COMMAND_RULES: [rule: string, command: string][] = [
  ["Bash(npm test)", "npm test"],
  ["Bash(npm test *)", "npm test"],
  ["Bash(npm test:*)", "npm test"],
  ["Bash(npm test*)", "npm test"],
  ["Bash(npm run *)", "npm run build"],
  ["Bash(npm:*)", "npm test"],
  ["Bash(make test:*)", "make test"],
  ["Bash(make test ?)", "make test x"],
  ["Bash(make * all)", "make -j2 all"],
  ["Bash(* --version)", "cargo --version"],
  ["Bash(make a && make b)", "make a && make b"],
  ["Bash(deploy --env=prod *)", "deploy --env=prod"],
  ['Bash(deploy "a b")', 'deploy "a b"'],
  ["Bash(git commit *)", "git commit -m x"],
  ["Bash(git push:*)", "git push"],
  ["Bash(find *)", "find . -name a.txt -delete"],
  ["Bash(rm *)", "rm a.txt"],
  ["Bash(touch *)", "touch new.txt"],
  ["Bash(sed *)", "sed -i s/a/b/ a.txt"],
  ["Bash(cat *)", "cat a.txt"],
  ["Bash", "pytest -q"],
  ["Bash(*)", "pytest -q"],
  ["bash(npm test)", "npm test"],
  ["*", "npm test"],
];

const DRESSINGS: ((command: string) => string)[] = [
  (command) => `${command} extra`,
  (command) => `${command}:unit`,
  (command) => `${command}s`,
  (command) => `${command} && deploy now`,
  (command) => `deploy now; ${command}`,
  (command) => `${command} | head -3`,
  (command) => `${command} 2>&1`,
  (command) => `${command} > out.txt`,
  (command) => `${command} > /dev/null`,
  (command) => `${command} ../outside/x.txt`,
  (command) => `${command} || true`,
  (command) => `${command} &`,
  (command) => `ls && ${command}`,
  (command) => `cd sub && ${command}`,
  (command) => `NODE_ENV=test ${command}`,
  (command) => `FOO=1 ${command}`,
  (command) => `timeout 5 ${command}`,
  (command) => `nice ${command}`,
  (command) => `env ${command}`,
  (command) => `time ${command}`,
  (command) => `command ${command}`,
  (command) => `(${command})`,
  (command) => `{ ${command}; }`,
  (command) => `echo $(${command})`,
  (command) => `${command} $(echo x)`,
  (command) => `${command} "$HOME"`,
  (command) => `${command} *.txt`,
  (command) => `${command} {a,b}`,
  (command) => `bash -c '${command}'`,
  (command) => `echo x | xargs ${command}`,
  (command) => `for i in 1 2; do ${command}; done`,
  (command) => `if true; then ${command}; fi`,
  (command) => command.replace(" ", "  "),
  (command) => command.replace(/ (\w+)/, ' "$1"'),
  (command) => command.replace(/^\w+/, (program) => `'${program}'`),
  (command) => `${command} # why`,
];

const PATH_RULES = lines(`.env
  ./.env
  *.pem
  **/*.pem
  secrets/**
  ./secrets/**
  /secrets/**
  secrets
  secrets/
  secrets/*
  src/**
  /src/**
  src/*.ts
  src/**/*.ts
  sub/deep/*
  docs/*.md
  /docs/**
  *.{json,txt}
  ?.txt
  **
  /{project}/src/**
  ~/notes/**
  ../outside/**`);

const PATH_CALLS = FILES.map((file) =>
  file
    .replace(/^project/, "{project}")
    .replace(/^home/, "{home}")
    .replace(/^outside/, "{project}/../outside"),
);

/** What runs with no rule at all. */
const UNRULED = lines(`ls -la
  ls sub/*
  ls ..
  pwd
  cat a.txt
  cat a.txt | sort | uniq -c
  cat < a.txt
  cat ../outside/x.txt
  head -1 a.txt
  tail -n 1 a.txt
  wc -l a.txt
  grep -rn x src
  grep -c x a.txt
  rg x src
  find . -name '*.ts'
  find . -name '*.ts' -exec cat {} +
  find src -type f | xargs wc -l
  find src -type f | xargs cat
  sed -n 1p a.txt
  sed -n '1,5p' a.txt
  sed s/a/b/ a.txt
  sed -n /x/p a.txt
  sed 1d a.txt
  awk '{print $1}' a.txt
  jq . data.json
  cut -c1 a.txt
  tr a b < a.txt
  diff a.txt data.json
  cmp a.txt data.json
  comm a.txt data.json
  stat a.txt
  file a.txt
  du -sh src
  df -h
  tree src
  which make
  type make
  command -v make
  echo hello
  echo $HOME
  echo "$(pwd)"
  printf '%s' x
  date
  whoami
  id
  uname -a
  basename a.txt
  dirname a.txt
  realpath a.txt
  readlink a.txt
  nl a.txt
  tac a.txt
  rev a.txt
  od -c a.txt
  xxd a.txt
  strings a.txt
  base64 a.txt
  md5sum a.txt
  sha256sum a.txt
  column a.txt
  paste a.txt a.txt
  seq 3
  sleep 0
  true
  test -f a.txt
  [ -f a.txt ] && echo yes
  [[ -f a.txt ]] && echo yes
  x=1; echo $x
  export X=1
  cd src
  cd src && ls
  cd src && git status
  cd .. && ls
  for f in a.txt; do cat $f; done
  (ls)
  ls 2>/dev/null
  cat a.txt > /dev/null
  timeout 5 ls
  env ls
  bash -c ls
  git status
  git status --short
  git log --oneline -3
  git diff
  git diff --stat HEAD
  git show HEAD
  git branch
  git branch -a
  git tag
  git remote -v
  git stash list
  git blame a.txt
  git ls-files
  git rev-parse HEAD
  git grep x
  git config --get user.name
  git -C src status
  git --no-pager log
  expand a.txt
  unexpand a.txt
  fold a.txt
  fmt a.txt
  hexdump a.txt
  sha1sum a.txt
  sha512sum a.txt
  cksum a.txt
  join a.txt a.txt
  sort -u a.txt
  egrep x a.txt
  fgrep x a.txt
  hostname
  expr 1 + 1
  groups
  arch
  uptime
  free
  locale
  getconf PAGESIZE
  tty
  whereis make
  jobs
  nproc
  :
  false
  exit 0
  set -e; ls
  unset X
  pushd src
  read x < a.txt
  mktemp
  wait
  node --version
  python3 --version
  make --version
  gcc --version
  ls $HOME
  ls "$PWD"
  cat $(ls a.txt)
  cat \`ls a.txt\`
  diff <(ls) <(ls src)
  echo $((1 + 1))
  echo $PATH
  echo \${HOME}/x
  cat <<< x
  while false; do ls; done
  case x in x) ls;; esac
  ! ls
  ls; pwd
  cat *.txt
  grep x *.txt
  find *.txt
  sed -n 1p *.txt
  sed -n -e 1p -e 2p a.txt
  sed -n '$p' a.txt
  cat a.txt | sed s/a/b/
  cat a.txt | sed -n /x/p
  cat a.txt | sed 1d
  ls | xargs grep x
  ls | xargs head -1
  ls | xargs echo
  ls | xargs ls
  nohup ls
  stdbuf -oL ls
  setsid ls
  exec ls
  builtin pwd
  /bin/ls
  LC_ALL=C ls
  CI=1 ls
  DEBUG=1 ls
  TZ=UTC date
  PAGER=cat git log
  git shortlog HEAD
  git rev-list HEAD
  git describe
  git merge-base HEAD HEAD
  git ls-tree HEAD
  git cat-file -p HEAD
  git show-ref
  git for-each-ref
  git count-objects
  git check-ignore a.txt
  git diff-tree HEAD
  git name-rev HEAD
  git reflog
  git worktree list
  git config --list
  git config user.name
  git branch --show-current
  git diff --cached --name-only
  git log -p --follow -- a.txt
  git log --format=%h --graph --all
  git version
  git --version
  git -c color.ui=never status
  git add a.txt
  mkdir made
  touch new.txt
  cp a.txt b.txt
  mv a.txt b.txt
  rm a.txt
  echo x > new.txt
  echo x | tee new.txt
  sed -i s/a/b/ a.txt
  echo x > .claude/settings.local.json
  npm test`);

const SETTINGS = `LC_ALL LC_CTYPE LC_NUMERIC LANG LANGUAGE TZ TERM COLUMNS LINES CI NO_COLOR FORCE_COLOR CLICOLOR DEBUG
  RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE GIT_OPTIONAL_LOCKS`.split(/\s+/);
const FILE_COMMANDS =
  "mkdir -p|cp data.json|mv data.json|tee|chmod +x|ln -sf data.json|awk 1|grep x|ls|jq .|sort|diff a.txt|git add".split(
    "|",
  );

const GUARDED = lines(`.claude/settings.local.json
  .claude/settings.json
  .claude/commands/x.md
  .claude/agents/x.md
  .claude/hooks/x.sh
  .git/config2
  .envrc
  .husky/pre-commit
  .vscode/tasks.json
  .idea/x.xml
  .npmrc
  .yarnrc
  .yarnrc.yml
  .mcp.json
  .claude.json
  .bashrc
  .zshrc
  .profile
  .gitconfig
  .gitmodules
  .ripgreprc
  .pre-commit-config.yaml
  .devcontainer/devcontainer.json
  .cargo/config.toml
  .mvn/x
  bunfig.toml
  lefthook.yml
  pyrightconfig.json
  .github/workflows/ci.yml
  .gitignore
  CLAUDE.md
  package.json
  Makefile
  sub/.vscode/tasks.json
  src/new.ts`);

/** The same numbers for the same seed. */
function sampler(seed: number) {
  let state = seed;
  const next = () => {
    state = (state * 1_103_515_245 + 12_345) % 2 ** 31;
    return state;
  };
  return <T>(items: readonly T[], count: number): T[] =>
    items
      .map((item) => ({ item, key: next() }))
      .sort((a, b) => a.key - b.key)
      .slice(0, count)
      .map(({ item }) => item);
}

export function generateCases(seed: number): Case[] {
  const sample = sampler(seed);
  const project = (permissions: Case["permissions"], calls: Call[]): Case => ({ layer: "project", permissions, calls });
  const dressed = (command: string, count: number): Call[] =>
    [command, ...sample(DRESSINGS, count).map((dress) => dress(command))].map(bash);
  // ama asks before it reads a .env under any rule but one that names it, so those are tried with such rules alone.
  const pathsFor = (rule: string): string[] => PATH_CALLS.filter((path) => /env/i.test(rule) || !/env$/i.test(path));
  const using = (tool: Call["tool"], rule: string, count: number): Call[] =>
    sample(pathsFor(rule), count).map((subject) => ({ tool, subject }));
  const guarded = GUARDED.map((path): Call => ({ tool: "Write", subject: `{project}/${path}` }));
  return [
    project({}, UNRULED.map(bash)),
    project({ defaultMode: "acceptEdits" }, [...guarded, ...UNRULED.slice(-11).map(bash)]),
    project({}, [{ tool: "Read", subject: "{project}/.env" }, bash("cat .env")]),
    project({ allow: ["Bash(npm test *)", "Bash(git commit *)"] }, [
      ...SETTINGS.map((name) => bash(`${name}=1 npm test`)),
      bash(`git commit -m "$(cat <<'EOF'\nWhy\n\nSince.\nEOF\n)"`),
      bash('git commit -m "$(cat <<EOF\nWhy $HOME\nEOF\n)"'),
      bash("git commit -F - <<'EOF'\nWhy\nEOF"),
      bash('git commit -m "a\n# b"'),
      ...["$FOO", "$HOME", "~/x", "$'a'", "a\\ b", "<(ls)", "< a.txt", "< ../outside/x.txt"].map((word) =>
        bash(`npm test ${word}`),
      ),
    ]),
    project({ allow: FILE_COMMANDS.map((command) => `Bash(${command.split(" ")[0]} *)`) }, [
      ...FILE_COMMANDS.flatMap((command) =>
        ["a.txt", "../outside/x.txt", ".vscode/x.json"].map((path) => bash(`${command} ${path}`)),
      ),
    ]),
    ...["Bash", "Read(~/notes/**)", "Read", "Edit(src/**)", "Edit(~/notes/**)", "Bash(echo *)"].map((rule) =>
      project(
        { allow: [rule] },
        [
          "cat ~/notes/todo.txt",
          "echo x > ~/notes/todo.txt",
          "echo x > src/a.ts",
          "echo x > .vscode/x.json",
          "touch .husky/x",
          "rm ../outside/x.txt",
        ].map(bash),
      ),
    ),
    project({ allow: ["Edit(**)"] }, guarded),
    project({ allow: ["Edit(.claude/**)", "Edit(.vscode/**)", "Edit(.envrc)"] }, guarded.slice(0, 10)),
    ...["Edit", "Write", "Write(src/**)", "Read"].flatMap((rule) =>
      (["allow", "deny"] as const).map((action) =>
        project({ [action]: [rule] }, [
          ...(["Read", "Write", "Edit"] as const).flatMap((tool) =>
            ["{project}/src/a.ts", "{home}/notes/todo.txt"].map((subject) => ({ tool, subject })),
          ),
          bash("cat src/a.ts"),
          bash("echo x > src/a.ts"),
        ]),
      ),
    ),
    ...COMMAND_RULES.flatMap(([rule, command], index) => [
      project({ allow: [rule] }, dressed(command, 14)),
      project({ allow: ["Bash"], [index % 3 ? "deny" : "ask"]: [rule] }, dressed(command, 6)),
    ]),
    ...PATH_RULES.flatMap((path, index): Case[] => {
      const layer = index % 5 === 1 ? "user" : "project";
      const reading = sample(pathsFor(path), 2).map((file) => bash(`cat ${file}`));
      return [
        {
          layer,
          permissions: { defaultMode: "acceptEdits", [index % 4 === 3 ? "ask" : "deny"]: [`Read(${path})`] },
          calls: [...using("Read", path, 16), ...using("Write", path, 4), ...reading],
        },
        {
          layer,
          permissions: { allow: [`Edit(${path})`] },
          calls: [...using("Write", path, 10), ...using("Edit", path, 3)],
        },
      ];
    }),
  ];
}
