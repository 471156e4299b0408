import type { Link } from "./messages.ts";

/** Two directions of JSON lines, such as a child's standard input and output. */
export interface Lines {
  incoming: AsyncIterable<string>;
  write(line: string): void;
  /** Ends the outgoing direction, and resolves when the other side has finished. */
  end(): Promise<void>;
}

export function lineLink({ incoming, write, end }: Lines): Link {
  let closing = false;
  let read: Promise<void> | undefined;
  return {
    send(command) {
      if (!closing) write(`${JSON.stringify(command)}\n`);
    },
    listen(onMessage, onEnd) {
      const readAll = async (): Promise<string> => {
        for await (const line of incoming) if (line.trim()) onMessage(JSON.parse(line));
        return "The conversation's process has ended.";
      };
      read = readAll()
        .catch((error: unknown) => `The connection to the conversation is broken: ${error}`)
        .then((why) => void (closing || onEnd(why)));
    },
    async close() {
      closing = true;
      await end();
      await read;
    },
  };
}
