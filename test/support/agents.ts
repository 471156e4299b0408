import type { LoggedRequest } from "./model-server/server.ts";

/** The first thing that a Chat Completions conversation was asked. */
export const promptOf = ({ body }: LoggedRequest): string =>
  body.messages.find((message: any) => message.role === "user" && !message.content.startsWith("<notice>")).content;

/** How many replies the conversation has had. */
export const turnOf = ({ body }: LoggedRequest): number =>
  body.messages.filter((message: any) => message.role === "assistant").length;

export const lastMessage = ({ body }: LoggedRequest): string => body.messages.at(-1).content;
