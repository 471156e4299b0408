// The one way from events to what is shown. It is pure, and the conversation runs it too, to have a snapshot at hand.
import { isRecord } from "../system/records.ts";
import type { AgentEvent } from "./events.ts";
import type { Item, OpenRequest, View } from "./shapes.ts";
import { USER_SHELL } from "./vocabulary.ts";
import { isShown, noticeFor } from "./wording.ts";

export const MAX_ITEMS = 200;
const MAX_ENDED_TASKS = 200;

export const EMPTY_VIEW: View = Object.freeze({
  commands: [],
  items: [],
  earlier: 0,
  requests: [],
  tasks: [],
  cards: [],
  status: {},
});

type Of<K extends Item["kind"]> = Extract<Item, { kind: K }>;

const isStreaming = (item: Item): item is Of<"reply"> => item.kind === "reply" && item.streaming;
const isLive = (item: Item): boolean => isStreaming(item) || (item.kind === "call" && !item.end);

function withItem(view: View, item: Item): View {
  if (view.items.length < MAX_ITEMS) return { ...view, items: [...view.items, item] };
  // A call that still runs stays, however many others it has made since.
  const oldest = Math.max(
    0,
    view.items.findIndex((each) => !isLive(each)),
  );
  return { ...view, items: [...view.items.toSpliced(oldest, 1), item], earlier: view.earlier + 1 };
}

/** The view with the last item that `which` picks changed or, where `change` gives nothing, removed. */
function changing<T extends Item>(
  view: View,
  which: (item: Item) => item is T,
  change: (item: T) => Item | undefined,
): View {
  const index = view.items.findLastIndex(which);
  if (index < 0) return view;
  const changed = change(view.items[index] as T);
  return { ...view, items: changed ? view.items.with(index, changed) : view.items.toSpliced(index, 1) };
}

const callWith =
  (id: string) =>
  (item: Item): item is Of<"call"> =>
    item.kind === "call" && item.toolCallId === id;

const ended = (reply: Of<"reply">): Item | undefined =>
  reply.text || reply.thinking ? { ...reply, streaming: false } : undefined;

function payloadOf<E extends AgentEvent>(event: E): E {
  const { sessionId: _sessionId, seq: _seq, ...payload } = event as E & { sessionId?: string; seq?: number };
  return payload as E;
}

function withTranscript(view: View, event: AgentEvent): View {
  switch (event.type) {
    case "user_message":
      return isShown(event)
        ? withItem(view, { kind: "prompt", text: event.text, images: event.images, origin: event.origin })
        : view;
    case "message_start":
      return withItem(
        changing(view, isStreaming, () => undefined),
        { kind: "reply", thinking: "", text: "", streaming: true },
      );
    case "message_update": {
      const { kind, delta } = event;
      return kind === "toolInput"
        ? view
        : changing(view, isStreaming, (reply) => ({ ...reply, [kind]: reply[kind] + delta }));
    }
    case "message_end":
      return changing(view, isStreaming, (reply) => ended({ ...reply, text: event.text }));
    case "retry":
      return changing(view, isStreaming, () => undefined);
    case "agent_end":
      return changing(view, isStreaming, ended);
    case "tool_execution_start": {
      const { type: _type, ...call } = payloadOf(event);
      return withItem(view, { kind: "call", ...call });
    }
    case "tool_execution_update":
      return changing(view, callWith(event.toolCallId), (call) => ({ ...call, partial: event.partial }));
    case "tool_execution_end": {
      const { result, isError, durationMs } = event;
      return changing(view, callWith(event.toolCallId), ({ partial: _partial, ...call }) => ({
        ...call,
        end: { result, isError, durationMs },
      }));
    }
    default:
      return view;
  }
}

function withStanding(view: View, event: AgentEvent): View {
  switch (event.type) {
    case "snapshot":
      return event.view;
    case "session_start":
      return { ...view, items: [], earlier: 0, todos: undefined };
    case "tool_execution_end": {
      const { details } = event.result;
      const todos = event.category === "plan" && isRecord(details) ? details.todos : undefined;
      return Array.isArray(todos) ? { ...view, todos } : view;
    }
    case "state_update":
      return { ...view, state: event.state, commands: event.commands ?? view.commands };
    case "permission_request":
    case "question_request":
      return { ...view, requests: [...view.requests, payloadOf<OpenRequest>(event)] };
    case "tool_approval_resolved":
    case "question_resolved":
      return { ...view, requests: view.requests.filter(({ requestId }) => requestId !== event.requestId) };
    case "task_update": {
      const index = view.tasks.findIndex(({ id }) => id === event.task.id);
      const tasks = index < 0 ? [...view.tasks, event.task] : view.tasks.with(index, event.task);
      const forgotten = tasks.filter(({ state }) => state !== "running").slice(0, -MAX_ENDED_TASKS);
      return { ...view, tasks: tasks.filter((task) => !forgotten.includes(task)) };
    }
    case "card_update": {
      const cards = [...view.cards.filter(({ id }) => id !== event.cardId), ...(event.card ? [event.card] : [])];
      return { ...view, cards: cards.sort((a, b) => a.place - b.place) };
    }
    case "status": {
      const { [event.key]: _old, ...others } = view.status;
      return { ...view, status: event.text ? { ...view.status, [event.key]: event.text } : others };
    }
    default:
      return view;
  }
}

export function reduce(view: View, event: AgentEvent): View {
  const next = withStanding(withTranscript(view, event), event);
  const notice = noticeFor(event);
  return notice ? withItem(next, { kind: "notice", level: notice.level, message: notice.message }) : next;
}

/** What an item is known by in the log. Not every item is there. */
export function markOf(item: Item): string | undefined {
  if (item.kind === "prompt") return `prompt ${item.text}`;
  const isLogged = item.kind === "call" && item.end && !item.parentToolCallId && item.toolName !== USER_SHELL;
  return isLogged ? `call ${item.toolCallId}` : undefined;
}

/** Items as the events that would make them, for a client that prints events as they come. */
export function* eventsOf(items: Iterable<Item>): Generator<AgentEvent> {
  for (const item of items) {
    if (item.kind === "prompt")
      yield { type: "user_message", text: item.text, images: item.images, origin: item.origin };
    else if (item.kind === "notice") yield { type: "notification", level: item.level, message: item.message };
    else if (item.kind === "reply") {
      yield { type: "message_start" };
      for (const kind of ["thinking", "text"] as const)
        if (item[kind]) yield { type: "message_update", kind, delta: item[kind] + (item.streaming ? "" : "\n\n") };
      if (!item.streaming) yield { type: "turn_end" };
    } else {
      const { kind: _kind, partial, end, ...call } = item;
      yield { type: "tool_execution_start", ...call };
      if (partial) yield { type: "tool_execution_update", ...call, partial };
      if (end) yield { type: "tool_execution_end", ...call, ...end };
    }
  }
}
