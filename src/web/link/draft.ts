import { uniqueKey } from "../../protocol/server-link.ts";
import { type Store, savedStore } from "../kit/index.ts";

export interface Picture {
  mimeType: string;
  data: string;
}

/** What is being written to one job. Its `key` changes with it, so that the same draft can be sent again and runs once. */
export class Draft {
  readonly words: Store<{ text: string; key: string }>;
  /** Saved apart, so that the words are kept even where these do not fit. */
  readonly pictures: Store<Picture[]>;

  constructor(sessionId: string) {
    this.words = savedStore(`draft:${sessionId}`, { text: "", key: "" });
    this.pictures = savedStore<Picture[]>(`pictures:${sessionId}`, []);
  }

  write(text: string): void {
    this.words.set({ text, key: text || this.pictures.get().length ? uniqueKey() : "" });
  }

  /** Puts texts before what is there. */
  takeBack(texts: string[]): void {
    if (texts.length) this.write([...texts, this.words.get().text].filter(Boolean).join("\n\n"));
  }

  attach(pictures: Picture[]): void {
    this.pictures.set(pictures);
    this.write(this.words.get().text);
  }

  /** Takes out what has been sent, and keeps what was typed after it meanwhile. */
  sent(text: string, pictures: Picture[]): void {
    const now = this.words.get().text;
    this.pictures.set(this.pictures.get().filter((each) => !pictures.includes(each)));
    this.write(now.startsWith(text) ? now.slice(text.length).trimStart() : now);
  }
}
