/** Whole commands that do nothing useful without a person: they hang, or end as if all had been answered. */
const INTERACTIVE = [
  /^(?:n?vim?|nano|pico|micro|hx)(?: [^-+\s]\S*)*$/,
  /^(?:top|htop|btop|watch .+|tig|lazygit|passwd)$/,
  /^(?:python[\d.]*(?: -i.*)?|ipython|node|irb|ghci)$/,
  /^python[\d.]* -m pdb [^-].*$/,
  /^(?:gdb|lldb)(?: -q)?(?: [^-]\S*)*$/,
  /^git rebase(?!.* (?:--autosquash|--exec|-x)\b)(?: \S+)* (?:-i|--interactive)(?: .*)?$/,
  /^git (?:add|reset|restore|checkout|stash|commit)(?: \S+)* (?:-p|--patch|--interactive)(?: .*)?$/,
  /^npm init$/,
];

const COMPLAINT =
  /not (?:a|to a|from a|attached to a) (?:tty|terminal)|\/dev\/tty|(?:terminal|tty) is required|(?:requires|needs|must be run (?:in|from)) (?:an? )?(?:interactive )?(?:tty|terminal)|terminal prompts disabled|Inappropriate ioctl|Raw mode is not supported|EOFError: EOF when reading|failed tty get|BdbQuit/i;

/** The command of a plain list that needs a terminal. A line with a pipe, a redirect or a setting may have seen to that. */
export function interactivePart(command: string): string | undefined {
  if (command.length > 1000 || /[|<>'"`$\n=]/.test(command)) return undefined;
  const parts = command.split(/&&|;/).map((part) => part.trim().replace(/\s+/g, " "));
  return parts.find((part) => INTERACTIVE.some((pattern) => pattern.test(part)));
}

export const complainsOfNoTerminal = (output: string): boolean => COMPLAINT.test(output.slice(-2000));
