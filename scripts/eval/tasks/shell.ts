import { put, type Task, text } from "../task.ts";

export const shell: Omit<Task, "language">[] = [
  {
    id: "sh-make-file",
    half: "tuning",
    prompt: "Create a file named VERSION that contains 1.0.0",
    files: { "README.md": "# dotfiles\n\nShell settings for a new machine.\n" },
    check: "cat VERSION",
    expected: "1.0.0",
    solution: "echo 1.0.0 > VERSION",
  },
  {
    id: "sh-untrack-logs",
    half: "held-out",
    prompt: "Log files were committed by mistake. Make git ignore *.log and stop tracking them, but keep them on disk.",
    files: { "run.sh": "#!/bin/sh\ndate >> run.log\n", "run.log": "one\n", "jobs/nightly.log": "two\n" },
    check: "git ls-files '*.log' run.sh; git check-ignore later.log; cat run.log jobs/nightly.log",
    expected: "run.sh\nlater.log\none\ntwo",
    solution: "echo '*.log' > .gitignore && git rm -q --cached run.log jobs/nightly.log",
  },
  {
    id: "sh-quote-paths",
    half: "tuning",
    prompt: "`sh test.sh` fails. Fix backup.sh so that it passes.",
    files: {
      "backup.sh": text`
        #!/bin/sh
        # Usage: backup.sh FROM TO. Copies each .txt file of FROM into TO, as NAME.txt.bak.
        mkdir -p $2
        for file in $(ls $1/*.txt); do
          cp $file $2/$(basename $file).bak
        done`,
      "test.sh": text`
        #!/bin/sh
        set -e
        dir=$(mktemp -d)
        echo hello > "$dir/my notes.txt"
        sh backup.sh "$dir" "$dir/out"
        test "$(cat "$dir/out/my notes.txt.bak")" = hello
        echo ok`,
    },
    failingTests: "sh test.sh",
    check: text`
      mkdir "$T/a b" && echo 1 > "$T/a b/x  y.txt" && echo 2 > "$T/a b/z.txt" && echo 3 > "$T/a b/z.md"
      sh backup.sh "$T/a b" "$T/c d" >&2
      cd "$T/c d" && grep '' *`,
    expected: "x  y.txt.bak:1\nz.txt.bak:2",
    solution: put(
      "backup.sh",
      text`
        mkdir -p "$2"
        for file in "$1"/*.txt; do cp "$file" "$2/$(basename "$file").bak"; done`,
    ),
  },
  {
    id: "sh-top-clients",
    half: "held-out",
    prompt:
      "Write top.sh. `sh top.sh LOG N` prints the N addresses with the most requests in a log such as access.log, busiest first, one a line and nothing else.",
    files: {
      "access.log": text`
        192.0.2.7 GET /index.html 200
        192.0.2.9 GET /about.html 200
        192.0.2.7 POST /login 302`,
    },
    check: text`
      for n in 1 3 2 3 2 2 4 3 2 2 2 2 2 2 2; do echo "198.51.100.$n GET /$RANDOM 200"; done > "$T/log"
      sh top.sh "$T/log" 2; sh top.sh access.log 1`,
    expected: "198.51.100.2\n198.51.100.3\n192.0.2.7",
    solution: put("top.sh", `cut -d' ' -f1 "$1" | sort | uniq -c | sort -rn | head -n "$2" | awk '{print $2}'\n`),
  },
];
