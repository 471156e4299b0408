import type { AssistantBlock } from "../../model/types.ts";

/** In POSIX shell, so that the demo needs no other language on the machine. */
export const DEMO_FILES: Readonly<Record<string, string>> = {
  "AGENTS.md": "Run the tests with `sh test.sh`.\n",
  "calendar.sh": `is_leap_year() {
  [ $(($1 % 4)) -eq 0 ] && [ $(($1 % 100)) -ne 0 ]
}

days_in_year() {
  if is_leap_year "$1"; then echo 366; else echo 365; fi
}
`,
  "test.sh": `. ./calendar.sh
status=0
expect() {
  actual=$(days_in_year "$1")
  if [ "$actual" = "$2" ]; then echo "ok    $1 has $2 days"; else echo "FAIL  $1 has $2 days, not $actual"; status=1; fi
}
expect 2023 365
expect 2024 366
expect 1900 365
expect 2000 366
exit $status
`,
};

export const DEMO_PROMPT = "A test fails. Find out why, and fix it.";

const turn = (text: string, name?: string, input: Record<string, unknown> = {}): AssistantBlock[] => [
  { type: "text", text },
  ...(name ? [{ type: "toolCall", id: "", name, input } as const] : []),
];

export const DEMO_TURNS: readonly AssistantBlock[][] = [
  turn("I'll run the tests first.", "bash", { command: "sh test.sh" }),
  turn("The year 2000 comes out a day short. Where are leap years decided?", "grep", { pattern: "is_leap_year" }),
  turn("In calendar.sh.", "read", { path: "calendar.sh" }),
  turn("It leaves out every century, but one that divides by 400 is a leap year.", "edit", {
    path: "calendar.sh",
    oldText: "[ $(($1 % 100)) -ne 0 ]",
    newText: "{ [ $(($1 % 100)) -ne 0 ] || [ $(($1 % 400)) -eq 0 ]; }",
  }),
  turn("Now the tests again.", "bash", { command: "sh test.sh" }),
  turn("Fixed: is_leap_year in calendar.sh lacked the 400-year rule."),
];
