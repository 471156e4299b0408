/** The text up to a closing delimiter, which is captured as group `group`. A bracket may not hide the delimiter. */
const delimited = (group: number, brackets: boolean): string => {
  const plain = `(?!\\${group})[^\\\\\\n${brackets ? "[" : ""}]`;
  const bracket = `\\[\\^?(?!\\^)\\]?(?!\\])(?:\\[:\\w+:\\]|(?!\\${group})[^[\\]\\n])*\\]`;
  return `(?:\\\\.|${brackets ? `${bracket}|` : ""}${plain})*\\${group}`;
};

const ADDRESS = new RegExp(`[ \\t]*(?:\\d+(?:~\\d+)?|[+~]\\d+|\\$|(/)${delimited(1, true)}[IM]*)[ \\t]*,?`, "y");
const COMMAND = new RegExp(
  `[ \\t!]*(?:[{}]|(?:[pPdDnNgGhHxz=F]|[qQl] ?\\d*|s([/|#,:@!%_])${delimited(1, true)}${delimited(1, false)}[gpiImM\\d]*)?[ \\t]*(?:[;\\n}]|$))`,
  "y",
);
const MAX_SCRIPT_CHARS = 2000;

/** Whether a sed script only selects, changes and prints lines: no `w`, `r` or `e`, and nothing unfamiliar. */
export function isPlainSed(script: string): boolean {
  if (script.length > MAX_SCRIPT_CHARS) return false;
  const [address, command] = [new RegExp(ADDRESS), new RegExp(COMMAND)];
  for (let at = 0; at < script.length; at = command.lastIndex) {
    address.lastIndex = at;
    while (address.test(script)) at = address.lastIndex;
    command.lastIndex = at;
    if (!command.test(script)) return false;
  }
  return true;
}

/** Whether an awk program can neither run a command, open a file nor see the environment. */
export function isPlainAwk(program: string): boolean {
  const printing = program.slice(Math.max(0, program.indexOf("print")));
  const redirects = program.includes("print") && /[>|]/.test(printing.replaceAll("||", "").replaceAll(">=", ""));
  return !redirects && !/system|getline|ENVIRON|ARG[VC]|SYMTAB|extension|@|\\\n/.test(program);
}

export const isPlainJq = (filter: string): boolean => !/(?<![.\w"])(?:env|import|include)\b|\$\s*ENV/.test(filter);
