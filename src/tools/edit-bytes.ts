import { messageOf } from "../system/errors.ts";
import { bytePlaces, decodeExactly, type Encoder, NAME_THE_ENCODING, UTF8 } from "./encoding.ts";
import { type Edit, type Replacement, replaceText, type Splice } from "./replace-text.ts";

export interface EditedFile extends Replacement {
  before: string;
  bytes: Buffer;
}

interface FileToEdit {
  shown: string;
  bytes: Buffer;
  encoding: string;
  encode: Encoder;
}

type Change = (text: string) => Replacement;

const NOT_ASCII = /\P{ASCII}/u;
/** In Shift-JIS, GBK, Big5 and their kin, a character may end in a byte that reads as a digit, a letter or `\`. */
const MAY_END_A_CHARACTER = /^\P{ASCII}[0-9@-~]/u;

function editUnknownEncoding({ shown, bytes }: FileToEdit, written: string, change: Change): EditedFile {
  const refusal = (why: string): Error => new Error(`${shown} is not UTF-8, ${why}. ${NAME_THE_ENCODING}`);
  if (NOT_ASCII.test(written)) throw refusal("so only ASCII can be matched or written in it");
  // Latin-1 maps every byte to itself.
  const before = bytes.toString("latin1");
  const replacement = change(before);
  const couldSplit = ({ start, end }: Splice): boolean =>
    NOT_ASCII.test(before.slice(start, end)) || MAY_END_A_CHARACTER.test(before.slice(Math.max(0, start - 1), end));
  if (replacement.splices.some(couldSplit)) throw refusal("and a match may be half of a character");
  return { ...replacement, before, bytes: Buffer.from(replacement.text, "latin1") };
}

/** A splice without the text that it leaves as it was at either end. */
function narrowed(before: string, { start, end, text }: Splice): Splice {
  const [old, next] = [[...before.slice(start, end)], [...text]];
  const shortest = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === next[head]) head++;
  while (tail < shortest - head && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const from = start + old.slice(0, head).join("").length;
  const to = from + old.slice(head, old.length - tail).join("").length;
  return { start: from, end: to, text: next.slice(head, next.length - tail).join("") };
}

/** Only what changes is encoded: some characters have two codes, and encoding them again would pick the other. */
function spliced({ bytes, encoding, encode }: FileToEdit, before: string, splices: Splice[]): Buffer {
  const placeOf = bytePlaces(bytes, encoding);
  let copied = 0;
  const parts = splices.flatMap((splice) => {
    const { start, end, text } = narrowed(before, splice);
    const kept = bytes.subarray(copied, placeOf(start));
    copied = placeOf(end);
    return [kept, encode(text)];
  });
  return Buffer.concat([...parts, bytes.subarray(copied)]);
}

/** A file's bytes after a change to its text. Those that it does not concern stay. `written` is all the model's text. */
export function changeBytes(file: FileToEdit, written: string, change: Change): EditedFile {
  const { shown, encoding } = file;
  const before = decodeExactly(file.bytes, encoding);
  if ((before ?? file.bytes.toString("latin1", 0, 8000)).slice(0, 8000).includes("\0"))
    throw new Error(`${shown} is binary, and cannot be edited as text. If it is UTF-16, give its encoding.`);
  if (before === undefined && encoding === UTF8) return editUnknownEncoding(file, written, change);
  if (before === undefined) throw new Error(`${shown} is not valid ${encoding}. Read it with another encoding.`);
  const replacement = change(before);
  const bytes = encoding === UTF8 ? file.encode(replacement.text) : spliced(file, before, replacement.splices);
  if (decodeExactly(bytes, encoding) !== replacement.text.toWellFormed())
    throw new Error(`${shown} was not changed: in ${encoding}, this edit would split a character.`);
  return { ...replacement, before, bytes };
}

/** Each edit works on what the one before has left. */
export function editBytes(file: FileToEdit, edits: Edit[], mayQuote: boolean): EditedFile & { places: number } {
  const step = (bytes: Buffer, edit: Edit, index: number): EditedFile => {
    try {
      return changeBytes({ ...file, bytes }, edit.oldText + edit.newText, (text) => replaceText(text, edit, mayQuote));
    } catch (error) {
      if (edits.length === 1) throw error;
      throw new Error(`Edit ${index + 1} of ${edits.length} failed, so none was made: ${messageOf(error)}`);
    }
  };
  let all = { before: "", text: "", bytes: file.bytes, splices: [] as Splice[], line: 0, loose: false, places: 0 };
  for (const [index, edit] of edits.entries()) {
    const next = step(all.bytes, edit, index);
    const before = index ? all.before : next.before;
    all = { ...next, before, loose: all.loose || next.loose, places: all.places + next.splices.length };
  }
  return all;
}
