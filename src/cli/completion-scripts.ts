import { shellQuote } from "../system/processes/shell.ts";

export interface CompletedFlag {
  /** With their dashes. */
  names: string[];
  help: string;
  /** Undefined for a flag that takes none. */
  value?: "file" | "folder" | "text" | string[];
}

export interface CompletedCommand {
  /** Empty for `ama` itself. */
  name: string;
  /** What may come first after it: subcommands or actions, each with its help. */
  words: [word: string, help: string][];
  flags: CompletedFlag[];
}

const wordsOf = ({ words }: CompletedCommand): string => words.map(([word]) => word).join(" ");

function bash(commands: CompletedCommand[]): string {
  const branch = (command: CompletedCommand): string => {
    const values = command.flags.flatMap(({ names, value }) => {
      if (!value) return [];
      const offer = {
        file: "",
        folder: "compopt +o default -o dirnames 2>/dev/null; ",
        text: "compopt +o default 2>/dev/null; ",
      };
      return `        ${names.join("|")}) ${Array.isArray(value) ? `COMPREPLY=($(compgen -W '${value.join(" ")}' -- "$word")); ` : offer[value]}return ;;`;
    });
    return `    ${command.name || "*"})
      case $previous in
${values.join("\n")}
      esac
      flags='${command.flags.flatMap(({ names }) => names).join(" ")}'
      [ "$COMP_CWORD" = ${command.name ? 2 : 1} ] && words='${wordsOf(command)}'
      ;;`;
  };
  return `_ama() {
  local word=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} command= flags= words=
  [ "$COMP_CWORD" -gt 1 ] && command=\${COMP_WORDS[1]}
  COMPREPLY=()
  case $command in
${commands.map(branch).join("\n")}
  esac
  [[ $word == -* ]] && words=$flags
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _ama ama`;
}

function zsh(commands: CompletedCommand[]): string {
  const branch = (command: CompletedCommand): string => {
    const flags = command.flags.flatMap(({ names, help, value }) => {
      const action = Array.isArray(value)
        ? `(${value.join(" ")})`
        : value && { file: "_files", folder: "_files -/", text: " " }[value];
      return names.map((name) => `*${name}[${help.replace(/[[\]:\\]/g, "\\$&")}]${action ? `:value:${action}` : ""}`);
    });
    const specs = [...flags, ...(command.words.length ? [`1:command:(${wordsOf(command)})`] : []), "*:file:_files"];
    return `    ${command.name || "*"})
      ${command.name ? "shift words; (( CURRENT-- )); " : ""}_arguments -S \\
        ${specs.map(shellQuote).join(" \\\n        ")}
      ;;`;
  };
  return `#compdef ama
_ama() {
  local command=
  (( CURRENT > 2 )) && command=$words[2]
  case $command in
${commands.map(branch).join("\n")}
  esac
}
if [[ $funcstack[1] == _ama ]]; then
  _ama "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _ama ama
fi`;
}

function fish(commands: CompletedCommand[]): string {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const lines = commands.flatMap(({ name, words, flags }) => {
    const within = `__ama_in ${name || "ama"}`;
    return [
      ...words.map(
        ([word, help]) =>
          `complete -c ama -n '${within}; and __fish_is_nth_token ${name ? 2 : 1}' -f -a ${word} -d ${quoted(help)}`,
      ),
      ...flags.map(({ names, help, value }) => {
        const spelled = names.map((each) => (each.startsWith("--") ? `-l ${each.slice(2)}` : `-s ${each.slice(1)}`));
        const offer = { file: "-r", folder: "-x -a '(__fish_complete_directories)'", text: "-x" };
        const takes = Array.isArray(value) ? `-x -a '${value.join(" ")}'` : value ? offer[value] : "";
        return `complete -c ama -n '${within}' ${spelled.join(" ")} ${takes} -d ${quoted(help)}`;
      }),
    ];
  });
  return `function __ama_in
    set -l command (commandline -opc)[2]
    contains -- "$command" ${commands.flatMap(({ name }) => name || []).join(" ")}; or set command ama
    test $command = $argv[1]
end
${lines.join("\n")}`;
}

/** Each takes the subcommands, and then `ama` itself. */
export const COMPLETION_SCRIPTS = { bash, zsh, fish };
