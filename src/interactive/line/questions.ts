import type { ApprovalRequest, Question } from "../../protocol/shapes.ts";
import { approvalWords } from "../../protocol/wording.ts";
import { revealControls } from "../../tui/ansi.ts";
import { filterItems } from "../../tui/components/select-list.ts";
import {
  type ApprovalChoice,
  approvalChoices,
  approvalSubject,
  approvalTitle,
  rulesIn,
  type UsersAnswer,
} from "../wording.ts";

const MAX_OPTIONS_LISTED = 30;

/** A question in line mode. `take` is given each line until it gives no further prompt. */
export interface LineQuestion {
  text: string;
  prompt: string;
  secret?: boolean;
  take(line: string): string | undefined;
}

const numbered = (labels: readonly string[]): string[] => labels.map((label, i) => `  ${i + 1}. ${label}`);

/** Only a whole answer counts, so that a line which was being typed when the question came answers nothing. */
export function approvalQuestion(
  request: ApprovalRequest,
  answer: (answer: UsersAnswer) => void,
  onOtherLine: (line: string) => void,
): LineQuestion {
  const choices = approvalChoices(request);
  const { facts } = approvalWords(request);
  const subject = request.preview.diff ?? approvalSubject(request).text;
  const prompt = `Answer y, n, or 1 to ${choices.length}: `;
  let chosen: ApprovalChoice | undefined;
  return {
    text: revealControls(
      [
        approvalTitle(request),
        ...facts,
        subject.replace(/^/gm, "    "),
        ...numbered(choices.map(({ label }) => label)),
      ].join("\n"),
    ),
    prompt,
    take(line) {
      const word = line.trim().toLowerCase();
      const choice = choices[/^y(?:es)?$/.test(word) ? 0 : /^no?$/.test(word) ? 2 : Number(word) - 1];
      if (chosen?.asks === "note") return void answer({ ...chosen.answer, note: line.trim() || undefined });
      if (chosen?.asks) return void answer(word ? { ...chosen.answer, rules: rulesIn(line) } : chosen.answer);
      chosen = choice;
      if (choice?.asks === "note") return "What should it do instead? ";
      if (choice?.asks) return revealControls(`The rule, or nothing for ${choice.answer.rules?.join(", ")}: `);
      if (choice) return void answer(choice.answer);
      if (word) onOtherLine(line);
      return prompt;
    },
  };
}

export function choiceQuestion(question: Question, answer: (answer: string | undefined) => void): LineQuestion {
  const { title, body, options, freeText, secret, current } = question;
  const labels = options.slice(0, MAX_OPTIONS_LISTED).map(({ value, label, description }) => {
    return `${label}${description ? ` (${description})` : ""}${value === current ? " [current]" : ""}`;
  });
  const unlisted = options.length - labels.length;
  const ways = freeText ? "A number, or your own words" : "A number, or part of a name";
  const prompt = options.length ? `${ways}; nothing to cancel: ` : "Nothing to cancel: ";
  return {
    text: [title, body, ...numbered(labels), unlisted && `  and ${unlisted} more`].filter(Boolean).join("\n"),
    prompt,
    secret,
    take(line) {
      const typed = line.trim();
      if (!typed) return void answer(undefined);
      const exact =
        options[Number(typed) - 1] ?? options.find(({ label }) => label.toLowerCase() === typed.toLowerCase());
      if (exact || freeText) return void answer(exact?.value ?? typed);
      const matches = filterItems(options, typed).filter(({ label }) =>
        label.toLowerCase().includes(typed.toLowerCase()),
      );
      if (matches.length === 1) return void answer(matches[0]?.value);
      const fitting = matches
        .slice(0, MAX_OPTIONS_LISTED)
        .map((each) => `  ${options.indexOf(each) + 1}. ${each.label}\n`);
      return `${matches.length ? fitting.join("") : "Nothing matches.\n"}${prompt}`;
    },
  };
}
