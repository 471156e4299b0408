import * as z from "zod/mini";
// src/system/errors.ts
const EXIT = {
	ok: 0,
	failed: 1,
	usage: 2,
	config: 3,
	noModel: 4,
	session: 5,
	startStopped: 6,
	approvalNeeded: 7,
	limit: 8,
	hostVersion: 78,
	sighup: 129,
	sigint: 130,
	sigterm: 143
};
var AmaError = class extends Error {
	exitCode;
	constructor(exitCode, message) {
		super(message);
		this.name = "AmaError";
		this.exitCode = exitCode;
	}
};
function messageOf(error) {
	return error instanceof Error ? error.message : String(error);
}
function codeOf(error) {
	const code = error?.code;
	return typeof code === "string" ? code : void 0;
}
// src/protocol/errors.ts
const ERROR_CODES = [
	"parse",
	"too_large",
	"unknown_command",
	"invalid",
	"busy",
	"aborted",
	"failed"
];
var CodedError = class extends AmaError {
	code;
	constructor(code, message, exitCode = EXIT.failed) {
		super(exitCode, message);
		this.code = code;
	}
};
const busyError = () => new CodedError("busy", "That has to wait until the agent has stopped.");
// src/system/records.ts
function isRecord(value) {
	return typeof value === "object" && value !== null && !Array.isArray(value);
}
// src/protocol/vocabulary.ts
const PROTOCOL_VERSION = 1;
const THINKING_LEVELS = [
	"off",
	"low",
	"medium",
	"high",
	"xhigh",
	"max"
];
const FINISH_REASONS = [
	"stop",
	"toolUse",
	"length",
	"pause",
	"refusal",
	"aborted"
];
const STOP_REASONS = [
	"completed",
	"max-turns",
	"aborted",
	"error",
	"truncated",
	"text-loop-recovery",
	"budget"
];
const ERROR_KINDS = [
	"auth",
	"quota",
	"unavailable",
	"rejected",
	"context",
	"refused",
	"no-answer",
	"loop",
	"limit",
	"hook",
	"verify",
	"storage",
	"interrupted",
	"usage",
	"config",
	"session",
	"other"
];
const TOOL_CATEGORIES = [
	"read",
	"edit",
	"search",
	"lookup",
	"command",
	"script",
	"fetch",
	"agent",
	"plan",
	"question"
];
const JOB_STATES = [
	"running",
	"waiting",
	"retrying",
	"done",
	"failed",
	"stopped",
	"interrupted"
];
const APPROVAL_DECISIONS = [
	"allow",
	"allow_session",
	"always",
	"deny"
];
const ATTENDANCES = [
	"ask",
	"wait",
	"deny"
];
const NOTIFICATION_LEVELS = [
	"info",
	"warn",
	"error"
];
const START_REASONS = [
	"startup",
	"resume",
	"new",
	"fork"
];
const DELIVERIES = ["steer", "follow_up"];
// src/system/text.ts
const isLowSurrogate = (code) => code >= 56320 && code <= 57343;
function head(text, length) {
	if (text.length <= length) return text;
	return text.slice(0, isLowSurrogate(text.charCodeAt(length)) ? length - 1 : length);
}
function tail(text, length) {
	if (text.length <= length) return text;
	const start = text.length - length;
	return text.slice(isLowSurrogate(text.charCodeAt(start)) ? start + 1 : start);
}
function oneLine(text, length) {
	const flat = head(text.trimStart(), length * 8).replace(/\s+/g, " ").trimEnd();
	return flat.length > length ? `${head(flat, length - 1)}…` : flat;
}
const ESCAPE_SEQUENCE = new RegExp([
	String.raw`(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]`,
	String.raw`(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\n\x90-\x9f]*(?:\x07|\x1b\\|\x9c)`,
	String.raw`\x1b[()][0AB]`
].join("|"), "g");
const withoutEscapes = (text) => text.replace(ESCAPE_SEQUENCE, "");
function inert(text) {
	return withoutEscapes(text).replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}
function duration(ms) {
	const seconds = ms / 1e3;
	if (seconds < 120) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
	return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}
const isDistinctive = (secret) => secret.length >= 12 || secret.length >= 8 && /\d/.test(secret) && /\p{L}/u.test(secret);
const ASSIGNS = String.raw`(?:\\?["'])? ?(?:=>|[=:]) ?(?:\\?["'])?`;
const REDACTED = "[redacted]";
function redact(text, secrets) {
	let result = text;
	for (const secret of [...secrets].sort((a, b) => b.length - a.length)) {
		const [name = "", value] = secret.split("\0");
		if (value === void 0) {
			if (isDistinctive(secret)) result = result.replaceAll(secret, REDACTED);
		} else if (result.includes(value)) {
			const assignment = new RegExp(`(${RegExp.escape(name)}${ASSIGNS})${RegExp.escape(value)}`, "g");
			result = result.replace(assignment, `$1${REDACTED}`);
		}
	}
	return result;
}
// src/protocol/content.ts
const modelName = ({ provider, id }) => `${provider}/${id}`;
// src/protocol/wording.ts
function formatTokens(amount) {
	if (amount >= 999500) return `${Number((amount / 1e6).toFixed(1))}M`;
	return amount < 1e3 ? `${Math.round(amount)}` : `${Number((amount / 1e3).toFixed(amount < 1e4 ? 1 : 0))}k`;
}
function describeRetry({ model, error, delayMs, waitLeftMs, attempt, maxAttempts }) {
	const bound = waitLeftMs === void 0 ? `${attempt} of ${maxAttempts}` : `waiting up to ${duration(waitLeftMs)} more`;
	return `${modelName(model)}: ${error} Trying again ${delayMs < 50 ? "now" : `in ${duration(delayMs)}`} (${bound}).`;
}
const isShown = ({ text, origin }) => !origin || !text.startsWith("<notice>");
function noticeFor(event) {
	switch (event.type) {
		case "notification": return event;
		case "retry": return {
			level: "warn",
			message: describeRetry(event)
		};
		case "agent_end":
			if (event.error) return {
				level: "error",
				message: event.error
			};
			return event.stopReason === "aborted" ? {
				level: "info",
				message: "Interrupted."
			} : void 0;
		case "agent_settled": return event.warning ? {
			level: "warn",
			message: event.warning
		} : void 0;
		case "session_compact": return {
			level: "info",
			message: `Earlier turns were summarised, at ${formatTokens(event.tokensBefore)} tokens.`
		};
		case "task_update": {
			const { id, label, state } = event.task;
			const how = {
				running: "",
				ok: "has finished",
				failed: "has failed",
				stopped: "was stopped",
				"needs-login": "needs a login"
			}[state];
			return how ? {
				level: state === "ok" || state === "stopped" ? "info" : "warn",
				message: `${id} ${how}: ${label}`
			} : void 0;
		}
		default: return;
	}
}
const EMPTY_VIEW = Object.freeze({
	commands: [],
	items: [],
	earlier: 0,
	requests: [],
	tasks: [],
	cards: [],
	status: {}
});
const isStreaming = (item) => item.kind === "reply" && item.streaming;
const isLive = (item) => isStreaming(item) || item.kind === "call" && !item.end;
function withItem(view, item) {
	if (view.items.length < 200) return {
		...view,
		items: [...view.items, item]
	};
	const oldest = Math.max(0, view.items.findIndex((each) => !isLive(each)));
	return {
		...view,
		items: [...view.items.toSpliced(oldest, 1), item],
		earlier: view.earlier + 1
	};
}
function changing(view, which, change) {
	const index = view.items.findLastIndex(which);
	if (index < 0) return view;
	const changed = change(view.items[index]);
	return {
		...view,
		items: changed ? view.items.with(index, changed) : view.items.toSpliced(index, 1)
	};
}
const callWith = (id) => (item) => item.kind === "call" && item.toolCallId === id;
const ended = (reply) => reply.text || reply.thinking ? {
	...reply,
	streaming: false
} : void 0;
function payloadOf(event) {
	const { sessionId: _sessionId, seq: _seq, ...payload } = event;
	return payload;
}
function withTranscript(view, event) {
	switch (event.type) {
		case "user_message": return isShown(event) ? withItem(view, {
			kind: "prompt",
			text: event.text,
			images: event.images,
			origin: event.origin
		}) : view;
		case "message_start": return withItem(changing(view, isStreaming, () => void 0), {
			kind: "reply",
			thinking: "",
			text: "",
			streaming: true
		});
		case "message_update": {
			const { kind, delta } = event;
			return kind === "toolInput" ? view : changing(view, isStreaming, (reply) => ({
				...reply,
				[kind]: reply[kind] + delta
			}));
		}
		case "message_end": return changing(view, isStreaming, (reply) => ended({
			...reply,
			text: event.text
		}));
		case "retry": return changing(view, isStreaming, () => void 0);
		case "agent_end": return changing(view, isStreaming, ended);
		case "tool_execution_start": {
			const { type: _type, ...call } = payloadOf(event);
			return withItem(view, {
				kind: "call",
				...call
			});
		}
		case "tool_execution_update": return changing(view, callWith(event.toolCallId), (call) => ({
			...call,
			partial: event.partial
		}));
		case "tool_execution_end": {
			const { result, isError, durationMs } = event;
			return changing(view, callWith(event.toolCallId), ({ partial: _partial, ...call }) => ({
				...call,
				end: {
					result,
					isError,
					durationMs
				}
			}));
		}
		default: return view;
	}
}
function withStanding(view, event) {
	switch (event.type) {
		case "snapshot": return event.view;
		case "session_start": return {
			...view,
			items: [],
			earlier: 0,
			todos: void 0
		};
		case "tool_execution_end": {
			const { details } = event.result;
			const todos = event.category === "plan" && isRecord(details) ? details.todos : void 0;
			return Array.isArray(todos) ? {
				...view,
				todos
			} : view;
		}
		case "state_update": return {
			...view,
			state: event.state,
			commands: event.commands ?? view.commands
		};
		case "permission_request":
		case "question_request": return {
			...view,
			requests: [...view.requests, payloadOf(event)]
		};
		case "tool_approval_resolved":
		case "question_resolved": return {
			...view,
			requests: view.requests.filter(({ requestId }) => requestId !== event.requestId)
		};
		case "task_update": {
			const index = view.tasks.findIndex(({ id }) => id === event.task.id);
			const tasks = index < 0 ? [...view.tasks, event.task] : view.tasks.with(index, event.task);
			const forgotten = tasks.filter(({ state }) => state !== "running").slice(0, -200);
			return {
				...view,
				tasks: tasks.filter((task) => !forgotten.includes(task))
			};
		}
		case "card_update": {
			const cards = [...view.cards.filter(({ id }) => id !== event.cardId), ...event.card ? [event.card] : []];
			return {
				...view,
				cards: cards.sort((a, b) => a.place - b.place)
			};
		}
		case "status": {
			const { [event.key]: _old, ...others } = view.status;
			return {
				...view,
				status: event.text ? {
					...view.status,
					[event.key]: event.text
				} : others
			};
		}
		default: return view;
	}
}
function reduce(view, event) {
	const next = withStanding(withTranscript(view, event), event);
	const notice = noticeFor(event);
	return notice ? withItem(next, {
		kind: "notice",
		level: notice.level,
		message: notice.message
	}) : next;
}
// src/protocol/client.ts
var Client = class {
	onRelayed;
	onEnd;
	#link;
	#listeners = new Set();
	#unanswered = new Map();
	#prefix = Math.random().toString(36).slice(2);
	#sent = 0;
	#view;
	#seq = 0;
	#ended;
	constructor(link) {
		this.#link = link;
		link.listen((message) => this.#take(message), (why) => {
			this.#end(why);
			this.onEnd?.(why);
		});
	}
	get view() {
		return this.#view ?? EMPTY_VIEW;
	}
	listen(listener) {
		this.#listeners.add(listener);
		return () => this.#listeners.delete(listener);
	}
	request(type, ...[fields, signal]) {
		if (this.#ended ?? signal?.aborted) return Promise.reject(new CodedError("aborted", this.#ended ?? "It was cancelled."));
		const id = `${this.#prefix}-${++this.#sent}`;
		const cancel = () => this.tell("cancel", { commandId: id });
		signal?.addEventListener("abort", cancel);
		return new Promise((resolve, reject) => {
			this.#unanswered.set(id, (response) => {
				this.#unanswered.delete(id);
				signal?.removeEventListener("abort", cancel);
				if (response.success) resolve(response.data);
				else reject(new CodedError(response.code, response.error, response.exitCode));
			});
			this.#link.send({
				id,
				type,
				...fields
			});
		});
	}
	tell(type, ...rest) {
		this.request(type, ...rest).catch(() => {});
	}
	relay(command) {
		return this.#link.send(command);
	}
	async close() {
		await this.#link.close();
		this.#end("The connection is closed.");
	}
	#take(message) {
		if (message.type === "hello") return;
		if (message.type === "response") {
			(this.#unanswered.get(message.id) ?? this.onRelayed)?.(message);
			return;
		}
		if (message.seq <= this.#seq && message.type !== "snapshot") return;
		this.#seq = message.seq;
		if (this.#view || message.type === "snapshot") this.#view = reduce(this.view, message);
		for (const listener of this.#listeners) listener(message);
	}
	#end(error) {
		this.#ended ??= error;
		for (const answer of this.#unanswered.values()) answer({
			id: null,
			type: "response",
			command: null,
			success: false,
			code: "aborted",
			error
		});
	}
};
// src/system/once.ts
function once(make) {
	let made;
	return () => {
		made ??= make();
		return made;
	};
}
// src/protocol/content-block.ts
const text$3 = z.string();
const textBlock = z.object({
	type: z.literal("text"),
	text: text$3
});
const contentBlock = z.union([textBlock, z.object({
	type: z.literal("image"),
	mimeType: text$3,
	data: text$3
})]);
// src/protocol/modes.ts
const PERMISSION_MODES = [
	"plan",
	"default",
	"auto-edit",
	"full-auto",
	"dont-ask",
	"bypass"
];
const OTHER_SPELLINGS = new Map([
	["acceptedits", "auto-edit"],
	["dontask", "dont-ask"],
	["bypasspermissions", "bypass"]
]);
function normalizeMode(text) {
	const lower = text.toLowerCase();
	return OTHER_SPELLINGS.get(lower) ?? lower;
}
// src/protocol/commands.ts
const MAX_IMAGES = 20;
const MAX_ATTACHMENTS = 1e3;
const none = () => ({});
const text$2 = once(() => z.optional(z.string()));
const flag$2 = once(() => z.optional(z.boolean()));
const filled = once(() => z.string().check(z.minLength(1)));
const fields = once(() => z.record(z.string(), z.unknown()));
const aboveZero = once(() => z.number().check(z.positive()));
const fromOne = once(() => z.int().check(z.minimum(1)));
const cardCall = () => ({
	cardId: filled(),
	tool: filled(),
	input: z.optional(fields()),
	confirmed: z.optional(z.array(z.string())),
	readOnly: flag$2()
});
function message() {
	const image = z.strictObject({
		type: z.optional(z.literal("image")),
		mimeType: filled(),
		data: filled()
	});
	return {
		message: z.string(),
		images: z.optional(z.array(image).check(z.maxLength(MAX_IMAGES))),
		attachments: z.optional(z.array(contentBlock).check(z.maxLength(MAX_ATTACHMENTS)))
	};
}
function modeInAnySpelling() {
	const spelling = z.transform((value) => typeof value === "string" ? normalizeMode(value) : value);
	return z.pipe(spelling, z.enum(PERMISSION_MODES));
}
function jobSettings() {
	return {
		mode: z.optional(modeInAnySpelling()),
		model: z.optional(filled()),
		name: z.optional(filled()),
		worktree: flag$2(),
		limits: z.optional(z.partial(z.strictObject({
			maxTurns: fromOne(),
			maxCostUsd: aboveZero(),
			maxTotalTokens: fromOne(),
			maxTimeMs: aboveZero()
		}))),
		flags: z.optional(z.array(z.string()))
	};
}
const commandEnvelope = once(() => ({
	sessionId: z.optional(filled()),
	key: z.optional(filled().check(z.maxLength(200)))
}));
const COMMANDS = {
	open: {
		about: "Opens the conversation's first session: a new one, or one that is named, the latest, or picked in a question.",
		input: () => ({
			resume: z.optional(filled()),
			latest: flag$2(),
			pick: flag$2(),
			guided: flag$2(),
			pickUp: flag$2()
		})
	},
	subscribe: {
		about: "Sends a snapshot of all that a client shows. From then on, events keep it current. With `after`, a server sends only what was missed, if it still can.",
		input: () => ({ after: z.optional(z.number()) }),
		immediate: true
	},
	cancel: {
		about: "Cuts short a command of this client's that has not been answered yet.",
		input: () => ({ commandId: z.union([z.string(), z.number()]) }),
		immediate: true
	},
	prompt: {
		about: "Starts a run, or runs the /command that the message begins with. During a run, it is refused without `queue`.",
		input: () => ({
			...message(),
			wait: flag$2(),
			literal: flag$2(),
			queue: z.optional(z.enum(DELIVERIES)),
			schema: z.optional(fields())
		})
	},
	steer: {
		about: "Has the model read a message before its next turn. When the agent is idle, it starts a run.",
		input: message
	},
	follow_up: {
		about: "Has the model read a message when it has finished. When the agent is idle, it starts a run.",
		input: message
	},
	abort: {
		about: "Ends the run and any command in progress, and takes back the queued messages.",
		input: none
	},
	interrupt: {
		about: "Ends the run, and leaves the queue and other commands as they are.",
		input: none,
		immediate: true
	},
	clear_queue: {
		about: "Takes back the queued messages.",
		input: none
	},
	settle: {
		about: "Answers when no run is in progress and, with `tasks`, when background tasks have had their time.",
		input: () => ({ tasks: flag$2() })
	},
	run_command: {
		about: "Runs a /command. A prompt that it gives is for the client to send.",
		input: () => ({
			name: filled(),
			args: text$2()
		})
	},
	run_shell: {
		about: "Runs a command as the user. Unless it is private, the model is told of it and its output. With `ran`, the client has run it already.",
		input: () => ({
			command: filled(),
			private: flag$2(),
			ran: z.optional(z.strictObject({
				output: z.string(),
				exitCode: z.nullable(z.int())
			}))
		})
	},
	get_requests: {
		about: "The approvals and questions that wait for an answer.",
		input: none,
		immediate: true
	},
	permission_response: {
		about: "Answers a permission_request.",
		input: () => ({
			requestId: filled(),
			decision: z.enum(APPROVAL_DECISIONS),
			note: text$2(),
			input: z.optional(fields()),
			rules: z.optional(z.array(filled()).check(z.minLength(1), z.maxLength(20)))
		}),
		immediate: true
	},
	question_response: {
		about: "Answers a question_request. Without an answer, it dismisses it.",
		input: () => ({
			requestId: filled(),
			answer: text$2()
		}),
		immediate: true
	},
	set_attendance: {
		about: "Sets what becomes of requests: they are asked with a deadline, they wait, or they go unanswered.",
		input: () => ({ attendance: z.enum(ATTENDANCES) }),
		immediate: true
	},
	set_callbacks: {
		about: "Gives the agent tools, hooks and a memory that this client carries out, in place of any that it gave before.",
		input: () => ({
			tools: z.optional(z.array(z.strictObject({
				name: filled(),
				description: text$2(),
				parameters: z.optional(fields()),
				permission: z.optional(z.enum([
					"read",
					"write",
					"execute"
				])),
				asks: flag$2(),
				strict: flag$2(),
				deferred: flag$2(),
				guidelines: z.optional(z.array(z.string()))
			}))),
			hooks: z.optional(z.array(filled())),
			memory: z.optional(z.strictObject({ tool: flag$2() })),
			approvals: flag$2(),
			questions: flag$2()
		})
	},
	callback_progress: {
		about: "Shows the latest output of a tool that this client is carrying out.",
		input: () => ({
			requestId: filled(),
			partial: z.string()
		}),
		immediate: true
	},
	callback_response: {
		about: "Answers a callback_request with its result, or with why it failed.",
		input: () => ({
			requestId: filled(),
			result: z.optional(z.unknown()),
			error: text$2()
		}),
		immediate: true
	},
	end_callbacks: {
		about: "Says that this client answers no more: its tools fail, and a run that needs its hooks is ended.",
		input: none,
		immediate: true
	},
	watch_subagents: {
		about: "Has every subagent's events sent as subagent_event or, with `enabled: false`, no longer.",
		input: () => ({ enabled: flag$2() })
	},
	get_tools: {
		about: "The tools that the model may call.",
		input: none
	},
	get_state: {
		about: "The session, its settings and what it has used.",
		input: none
	},
	get_messages: {
		about: "The conversation as the model now has it, or its last messages.",
		input: () => ({ last: z.optional(fromOne()) })
	},
	get_transcript: {
		about: "The whole active branch, with what compaction has dropped, as a snapshot's items.",
		input: none
	},
	get_commands: {
		about: "The /commands that a prompt may begin with.",
		input: none
	},
	get_models: {
		about: "The models that there is a key for.",
		input: none
	},
	get_files: {
		about: "The workspace's files that are not ignored, for completing a path.",
		input: none
	},
	get_image: {
		about: "An image file as a prompt takes it, scaled down if need be. Nothing, where there is no such file.",
		input: () => ({ path: filled() })
	},
	set_model: {
		about: "Switches to provider/id. With `duringRun`, a run goes on with it from its next request.",
		input: () => ({
			model: filled(),
			duringRun: flag$2()
		})
	},
	set_thinking: {
		about: "Sets how hard the model thinks. Without a level, the model's default holds.",
		input: () => ({
			level: z.optional(z.enum(THINKING_LEVELS)),
			duringRun: flag$2()
		})
	},
	set_mode: {
		about: "Sets the permission mode, also during a run.",
		input: () => ({ mode: modeInAnySpelling() })
	},
	get_sessions: {
		about: "This folder's saved sessions or, with `all`, every folder's, the latest first.",
		input: () => ({ all: flag$2() })
	},
	new_session: {
		about: "Goes on in an empty session.",
		input: none
	},
	resume: {
		about: "Goes on in a saved session, given by id, name or path. Without one, in this folder's latest.",
		input: () => ({ sessionId: z.optional(filled()) })
	},
	fork: {
		about: "Goes on in a copy of the session: all of it, or what came before a turn.",
		input: () => ({
			turn: z.optional(fromOne()),
			name: z.optional(filled())
		})
	},
	compact: {
		about: "Replaces the conversation so far with a summary.",
		input: () => ({ focus: text$2() })
	},
	get_turns: {
		about: "The user's turns, with the numbers that fork and rewind take.",
		input: none
	},
	drop_turn: {
		about: "Goes back to before the last prompt. Files stay as they are.",
		input: none
	},
	rewind: {
		about: "Takes files, the conversation or both back to before a turn, by default the last.",
		input: () => ({
			turn: z.optional(fromOne()),
			restore: z.optional(z.enum([
				"both",
				"files",
				"conversation"
			])),
			overwrite: flag$2(),
			dryRun: flag$2(),
			undo: flag$2()
		})
	},
	get_diff: {
		about: "What this session has changed in files, as a unified diff.",
		input: none
	},
	get_changes: {
		about: "The files that the session, or one of its turns, has changed. With `path`, only that one.",
		input: () => ({
			turn: z.optional(fromOne()),
			path: z.optional(filled())
		})
	},
	get_tree: {
		about: "The turns of every branch.",
		input: none
	},
	go_to_turn: {
		about: "Goes on from the end of a turn of get_tree. Files stay as they are.",
		input: () => ({ number: fromOne() })
	},
	get_tasks: {
		about: "The background tasks, running and ended.",
		input: none
	},
	get_task_output: {
		about: "A task's output so far.",
		input: () => ({ taskId: filled() })
	},
	stop_task: {
		about: "Stops a task. The model is told that the user did.",
		input: () => ({ taskId: filled() })
	},
	get_cards: {
		about: "The cards of the modules that are shown here, drawn afresh. From then on, card_update keeps them current.",
		input: none
	},
	press_button: {
		about: "Makes a button's call as the user. One that writes first answers with facts, to be sent back as confirmed.",
		input: () => ({
			cardId: filled(),
			buttonId: filled(),
			confirmed: z.optional(z.array(z.string()))
		})
	},
	call_tool: {
		about: "Calls one of a module's tools as `press_button` does, with no events. With `readOnly`, only a call that reads runs.",
		input: cardCall
	},
	get_panels: {
		about: "The folders that have a panel, and their modules' running tasks. `changedFrom` is as for get_jobs.",
		input: () => ({ changedFrom: text$2() }),
		server: true
	},
	get_panel: {
		about: "A folder's cards, with no job. `changedFrom` is as for get_jobs, but waits 30 s at most.",
		input: () => ({
			cwd: filled(),
			changedFrom: text$2()
		}),
		server: true
	},
	set_panel: {
		about: "Says which installed modules a folder's panel holds, and in what order.",
		input: () => ({
			cwd: filled(),
			modules: z.array(filled())
		}),
		server: true
	},
	call_panel_tool: {
		about: "As call_tool, with no job. The folder's rules, hooks and default mode hold.",
		input: () => ({
			cwd: filled(),
			...cardCall()
		}),
		server: true
	},
	stop_panel_task: {
		about: "Stops a module's task, with no job.",
		input: () => ({
			cwd: filled(),
			taskId: filled()
		}),
		server: true
	},
	report_card_error: {
		about: "Records that a module's client has failed in a browser, for `ama module status`.",
		input: () => ({
			cardId: filled(),
			build: filled(),
			message: z.string()
		}),
		server: true
	},
	get_jobs: {
		about: "The unfinished jobs and the latest 50 or, with `all`, every one. With `changedFrom`, it answers once their `stamp` is another.",
		input: () => ({
			all: flag$2(),
			changedFrom: text$2()
		}),
		server: true
	},
	get_job: {
		about: "One job, if there is such a one.",
		input: () => ({ sessionId: filled() }),
		server: true
	},
	get_matches: {
		about: "The latest jobs whose name, folder or messages have all the words of a query.",
		input: () => ({ query: filled().check(z.maxLength(500)) }),
		server: true
	},
	get_history: {
		about: "The last part of a job's transcript or, with `before`, an earlier one. It works whoever has the job open.",
		input: () => ({
			sessionId: filled(),
			before: z.optional(fromOne()),
			last: z.optional(fromOne())
		}),
		server: true
	},
	get_folder: {
		about: "The folders that a path may be the start of and, if it is one, what a job there could start with.",
		input: () => ({ path: z.string() }),
		server: true
	},
	get_spending: {
		about: "What every session has spent, by day, model and folder.",
		input: () => ({ days: fromOne().check(z.maximum(366)) }),
		server: true
	},
	start: {
		about: "Starts a job, and subscribes to nothing. With `resume`, a saved session goes on as one.",
		input: () => ({
			cwd: filled(),
			...message(),
			message: text$2(),
			literal: flag$2(),
			schema: z.optional(fields()),
			...jobSettings(),
			resume: z.optional(filled()),
			pickUp: flag$2()
		}),
		server: true
	},
	unsubscribe: {
		about: "Ends the events of a job.",
		input: () => ({ sessionId: filled() }),
		server: true
	},
	resume_job: {
		about: "Has an interrupted job go on, or one that failed or was stopped try again.",
		input: () => ({ sessionId: filled() }),
		server: true
	},
	stop_job: {
		about: "Ends a job's run for good, and lets go of it.",
		input: () => ({ sessionId: filled() }),
		server: true
	},
	rename_job: {
		about: "Names a job. A blank name removes it.",
		input: () => ({
			sessionId: filled(),
			name: z.string()
		}),
		server: true
	},
	remove_job: {
		about: "Deletes the log of a job that is not at work, and its worktree unless work would be lost.",
		input: () => ({ sessionId: filled() }),
		server: true
	},
	identify: {
		about: "Gives the environment that this client's jobs are to have, in place of the server's.",
		input: () => ({
			env: z.record(z.string(), z.string()),
			pid: z.optional(z.int())
		}),
		server: true
	},
	get_server: {
		about: "The server's version and address, what has gone wrong in it, and its modules' tasks.",
		input: none,
		server: true
	},
	open_page: {
		about: "Serves the browser interface, also after a restart, and gives a code that signs one browser in.",
		input: () => ({ listen: z.optional(filled()) }),
		server: true
	},
	get_schedules: {
		about: "The schedules, with their next and last runs.",
		input: none,
		server: true
	},
	add_schedule: {
		about: "Adds a schedule, whose runs get this client's environment or the server's.",
		input: () => ({
			cron: filled(),
			timeZone: z.optional(filled()),
			cwd: filled(),
			message: filled(),
			...jobSettings()
		}),
		server: true
	},
	set_schedule: {
		about: "Pauses a schedule, or has it go on.",
		input: () => ({
			scheduleId: filled(),
			paused: z.boolean()
		}),
		server: true
	},
	remove_schedule: {
		about: "Removes a schedule. Its runs stay.",
		input: () => ({ scheduleId: filled() }),
		server: true
	},
	reload_schedules: {
		about: "Has the server read the schedules again.",
		input: none,
		server: true
	},
	run_schedule: {
		about: "Starts a run of a schedule now.",
		input: () => ({ scheduleId: filled() }),
		server: true
	}
};
// src/protocol/shapes.ts
const text$1 = z.string();
const number = z.number();
const flag$1 = z.boolean();
const maybe = z.optional;
const thinkingLevel = z.enum(THINKING_LEVELS);
const permissionMode = z.enum(PERMISSION_MODES);
const stopReason = z.enum(STOP_REASONS);
const errorKind = z.enum(ERROR_KINDS);
const notice = z.object({
	level: z.enum(NOTIFICATION_LEVELS),
	message: text$1
});
const modelRef = z.object({
	provider: text$1,
	id: text$1
});
const usage = z.object({
	inputTokens: number,
	outputTokens: number,
	cacheReadTokens: number,
	cacheWriteTokens: number,
	estimated: maybe(z.literal(true))
});
const totalUsage = z.extend(usage, { totalTokens: number });
const limits$1 = z.partial(z.object({
	maxTurns: number,
	maxCostUsd: number,
	maxTotalTokens: number,
	maxTimeMs: number
}));
const queued = z.object({
	steering: z.array(text$1),
	followUps: z.array(text$1)
});
const state = z.object({
	sessionId: text$1,
	sessionFile: maybe(text$1),
	name: maybe(text$1),
	title: text$1,
	cwd: text$1,
	model: text$1,
	thinking: maybe(thinkingLevel),
	thinkingLevels: z.array(thinkingLevel),
	mode: permissionMode,
	limits: limits$1,
	running: flag$1,
	queued,
	messageCount: number,
	contextTokens: number,
	contextWindow: number,
	usage: totalUsage,
	costUsd: maybe(number)
});
const commandInfo = z.object({
	name: text$1,
	description: text$1,
	argumentHint: maybe(text$1)
});
const commandResult = z.object({
	text: maybe(text$1),
	format: maybe(z.enum([
		"plain",
		"markdown",
		"diff"
	])),
	prompt: maybe(text$1),
	draft: maybe(text$1)
});
const category = maybe(z.enum(TOOL_CATEGORIES));
const callRef = z.object({
	toolCallId: text$1,
	toolName: text$1,
	category,
	parentToolCallId: maybe(text$1)
});
const callStart = z.extend(callRef, {
	input: z.unknown(),
	label: maybe(text$1)
});
const callEnd = z.object({
	result: z.object({
		content: z.array(contentBlock),
		details: maybe(z.unknown())
	}),
	isError: flag$1,
	durationMs: number
});
const translations = z.array(z.object({
	en: text$1,
	zh: text$1
}));
const preview = z.object({
	facts: z.array(text$1),
	question: maybe(text$1),
	diff: maybe(text$1),
	translations: maybe(translations)
});
const approvalRequest = z.object({
	requestId: text$1,
	toolName: text$1,
	category,
	input: z.unknown(),
	reason: z.enum([
		"mode",
		"dangerous",
		"hook"
	]),
	hookReason: maybe(text$1),
	preview,
	rules: maybe(z.array(text$1)),
	isPlainEdit: maybe(flag$1),
	context: z.object({
		depth: number,
		toolCallId: text$1,
		parentToolCallId: maybe(text$1),
		taskCallId: maybe(text$1)
	})
});
const question = z.object({
	title: text$1,
	body: maybe(text$1),
	options: z.array(z.object({
		value: text$1,
		label: text$1,
		description: maybe(text$1)
	})),
	freeText: maybe(flag$1),
	secret: maybe(flag$1),
	toolCallId: maybe(text$1),
	kind: maybe(z.literal("plan")),
	current: maybe(text$1)
});
const openRequest = z.union([z.extend(approvalRequest, { type: z.literal("permission_request") }), z.extend(question, {
	type: z.literal("question_request"),
	requestId: text$1
})]);
const task = z.object({
	id: text$1,
	kind: text$1,
	label: text$1,
	state: z.enum([
		"running",
		"needs-login",
		"stopped",
		"ok",
		"failed"
	]),
	workspace: text$1,
	owner: maybe(text$1),
	startedAt: number,
	endedAt: maybe(number)
});
const agentReport = z.object({
	sessionId: text$1,
	label: text$1,
	depth: number,
	text: text$1,
	stopReason,
	error: maybe(text$1),
	usage: totalUsage,
	costUsd: maybe(number),
	branch: maybe(text$1)
});
const result = z.object({
	sessionId: text$1,
	model: text$1,
	text: text$1,
	stopReason,
	error: maybe(text$1),
	errorKind: maybe(errorKind),
	warnings: z.array(text$1),
	durationMs: number,
	changedFiles: maybe(z.array(text$1)),
	branch: maybe(text$1),
	turnCount: number,
	toolCallCount: number,
	deniedTools: z.array(z.object({
		toolName: text$1,
		reason: text$1
	})),
	usage: totalUsage,
	costUsd: maybe(number),
	structured: maybe(z.unknown()),
	agents: maybe(z.array(agentReport))
});
const cardTask = z.extend(task, {
	detail: maybe(text$1),
	stoppable: flag$1
});
const card = z.object({
	id: text$1,
	place: number,
	tools: z.array(text$1),
	client: maybe(z.object({
		build: text$1,
		styled: flag$1,
		revision: number
	})),
	title: text$1,
	state: z.enum([
		"loading",
		"failed",
		"ready"
	]),
	text: maybe(text$1),
	error: maybe(text$1),
	fix: maybe(text$1),
	facts: z.array(z.object({
		label: text$1,
		value: text$1
	})),
	table: maybe(z.object({
		columns: z.array(text$1),
		rows: z.array(z.array(text$1))
	})),
	tasks: z.array(cardTask),
	buttons: z.array(z.object({
		id: text$1,
		label: text$1,
		tool: text$1,
		input: z.unknown()
	})),
	translations: maybe(translations)
});
const item = z.union([
	z.object({
		kind: z.literal("prompt"),
		text: text$1,
		images: number,
		origin: maybe(text$1)
	}),
	z.object({
		kind: z.literal("reply"),
		thinking: text$1,
		text: text$1,
		streaming: flag$1
	}),
	z.object({
		kind: z.literal("call"),
		...callStart.shape,
		partial: maybe(text$1),
		end: maybe(callEnd)
	}),
	z.extend(notice, { kind: z.literal("notice") })
]);
const view = z.object({
	state: maybe(state),
	commands: z.array(commandInfo),
	items: z.array(item),
	earlier: number,
	requests: z.array(openRequest),
	tasks: z.array(task),
	cards: z.array(card),
	todos: maybe(z.array(z.object({
		content: text$1,
		status: z.enum([
			"pending",
			"in_progress",
			"completed"
		])
	}))),
	status: z.record(text$1, text$1)
});
const EVENTS = {
	session_start: {
		sessionId: text$1,
		sessionFile: maybe(text$1),
		cwd: text$1,
		reason: z.enum(START_REASONS)
	},
	session_shutdown: {},
	snapshot: { view },
	state_update: {
		state,
		commands: maybe(z.array(commandInfo))
	},
	before_agent_start: { prompt: text$1 },
	agent_start: {},
	turn_start: {},
	user_message: {
		text: text$1,
		images: number,
		origin: maybe(text$1)
	},
	message_start: {},
	message_update: {
		kind: z.enum([
			"text",
			"thinking",
			"toolInput"
		]),
		delta: text$1,
		toolName: maybe(text$1),
		toolCallId: maybe(text$1)
	},
	message_end: {
		text: text$1,
		finishReason: z.enum(FINISH_REASONS),
		model: modelRef,
		usage,
		costUsd: maybe(number)
	},
	retry: {
		attempt: number,
		maxAttempts: number,
		delayMs: number,
		waitLeftMs: maybe(number),
		model: modelRef,
		error: text$1
	},
	turn_end: {},
	agent_before_settle: {},
	agent_end: {
		stopReason,
		willRetry: flag$1,
		error: maybe(text$1),
		errorKind: maybe(errorKind),
		unanswered: maybe(flag$1)
	},
	agent_settled: { warning: maybe(text$1) },
	tool_execution_start: callStart.shape,
	tool_execution_update: {
		...callRef.shape,
		partial: text$1
	},
	tool_execution_end: {
		...callRef.shape,
		...callEnd.shape
	},
	tool_approval_requested: {
		requestId: text$1,
		toolName: text$1
	},
	tool_approval_resolved: {
		requestId: text$1,
		decision: z.enum(APPROVAL_DECISIONS)
	},
	permission_request: approvalRequest.shape,
	question_request: {
		requestId: text$1,
		...question.shape
	},
	question_resolved: { requestId: text$1 },
	callback_request: {
		requestId: text$1,
		kind: z.enum([
			"tool",
			"hook",
			"memory",
			"approval",
			"question"
		]),
		name: text$1,
		input: z.unknown(),
		context: z.object({
			sessionId: text$1,
			cwd: text$1,
			depth: number,
			toolCallId: maybe(text$1)
		})
	},
	callback_cancelled: { requestId: text$1 },
	queue_update: queued.shape,
	model_select: { model: modelRef },
	thinking_select: { level: maybe(thinkingLevel) },
	mode_select: { mode: permissionMode },
	context_rewrite: { cause: text$1 },
	task_update: { task },
	card_update: {
		cardId: text$1,
		card: maybe(card)
	},
	subagent_end: { agent: agentReport },
	notification: notice.shape,
	status: {
		key: text$1,
		text: maybe(text$1)
	},
	hook_executed: {
		event: text$1,
		command: text$1,
		exitCode: z.nullable(number),
		durationMs: number
	},
	session_compact: { tokensBefore: number },
	cache_miss: {
		missedTokens: number,
		missedCost: maybe(number),
		reason: text$1,
		detail: maybe(text$1),
		idleMs: number
	},
	context_pressure: {
		percent: number,
		threshold: z.literal([70, 90]),
		remainingTokens: maybe(number),
		estimatedTurnsLeft: maybe(number)
	},
	subagent_event: {
		agentId: text$1,
		depth: number,
		taskCallId: maybe(text$1),
		event: z.looseObject({ type: text$1 })
	}
};
// src/protocol/jobs.ts
const job = z.object({
	sessionId: text$1,
	name: maybe(text$1),
	title: text$1,
	cwd: text$1,
	state: z.enum(JOB_STATES),
	updatedAt: text$1,
	costUsd: maybe(number),
	error: maybe(text$1),
	branch: maybe(text$1),
	requests: z.array(openRequest),
	retryAt: maybe(text$1),
	schedule: maybe(text$1),
	host: maybe(text$1)
});
const schedule = z.object({
	id: text$1,
	name: maybe(text$1),
	cron: text$1,
	timeZone: text$1,
	cwd: text$1,
	prompt: text$1,
	paused: flag$1,
	nextRun: maybe(text$1),
	lastRun: maybe(job),
	blockedBy: maybe(text$1),
	problem: maybe(text$1)
});
// src/protocol/responses.ts
const nothing = z.object({});
const delivered = z.object({ status: z.enum(["started", "queued"]) });
const takenBack = z.object({ unsent: z.array(text$1) });
const pathNotes = z.array(z.object({
	path: text$1,
	reason: text$1
}));
const models = z.array(z.object({
	model: text$1,
	contextWindow: maybe(number),
	description: text$1
}));
const changedFile = z.object({
	path: text$1,
	status: z.enum([
		"added",
		"deleted",
		"changed"
	]),
	added: number,
	removed: number,
	diff: maybe(text$1),
	omitted: maybe(z.enum(["content", "room"])),
	notes: z.array(text$1)
});
const assistantBlock = z.union([
	textBlock,
	z.object({
		type: z.literal("thinking"),
		text: text$1
	}),
	z.object({
		type: z.literal("toolCall"),
		id: text$1,
		name: text$1,
		input: z.unknown()
	})
]);
const publicMessage = z.union([
	z.object({
		role: z.literal("user"),
		content: z.array(contentBlock),
		origin: maybe(text$1)
	}),
	z.object({
		role: z.literal("assistant"),
		content: z.array(assistantBlock)
	}),
	z.object({
		role: z.literal("tool"),
		toolCallId: text$1,
		toolName: text$1,
		content: z.array(contentBlock),
		isError: flag$1,
		details: maybe(z.unknown())
	})
]);
const pressed = z.object({
	outcome: z.enum([
		"done",
		"failed",
		"confirm"
	]),
	text: maybe(text$1),
	facts: maybe(z.array(text$1))
});
const called = z.extend(pressed, {
	structured: maybe(z.unknown()),
	translations: maybe(translations)
});
const RESPONSES = {
	open: state,
	subscribe: nothing,
	cancel: nothing,
	prompt: z.object({
		status: z.enum([
			"started",
			"queued",
			"settled",
			"handled"
		]),
		result: maybe(result),
		...z.omit(commandResult, { prompt: true }).shape
	}),
	steer: delivered,
	follow_up: delivered,
	abort: takenBack,
	interrupt: nothing,
	clear_queue: takenBack,
	settle: nothing,
	run_command: commandResult,
	run_shell: z.object({
		output: text$1,
		failed: flag$1
	}),
	get_requests: z.object({ requests: z.array(openRequest) }),
	permission_response: nothing,
	question_response: nothing,
	set_attendance: nothing,
	set_callbacks: nothing,
	callback_progress: nothing,
	callback_response: nothing,
	end_callbacks: nothing,
	watch_subagents: nothing,
	get_tools: z.object({ tools: z.array(z.object({
		name: text$1,
		description: text$1,
		parameters: z.record(text$1, z.unknown()),
		permission: text$1,
		deferred: flag$1
	})) }),
	get_state: state,
	get_messages: z.object({ messages: z.array(publicMessage) }),
	get_transcript: z.object({ items: z.array(item) }),
	get_commands: z.object({ commands: z.array(commandInfo) }),
	get_models: z.object({ models }),
	get_files: z.object({ paths: z.array(text$1) }),
	get_image: z.object({ image: maybe(z.object({
		mimeType: text$1,
		data: text$1
	})) }),
	set_model: state,
	set_thinking: state,
	set_mode: state,
	get_sessions: z.object({ sessions: z.array(z.object({
		id: text$1,
		file: text$1,
		cwd: text$1,
		title: text$1,
		name: maybe(text$1),
		createdAt: text$1,
		updatedAt: text$1
	})) }),
	new_session: state,
	resume: state,
	fork: z.extend(state, {
		parentSession: text$1,
		prompt: maybe(text$1)
	}),
	compact: z.union([z.object({
		compacted: z.literal(true),
		tokensBefore: number,
		tokensAfter: number,
		summary: text$1
	}), z.object({
		compacted: z.literal(false),
		reason: text$1
	})]),
	get_turns: z.object({ turns: z.array(z.object({
		turn: number,
		prompt: text$1,
		time: text$1
	})) }),
	drop_turn: state,
	rewind: z.object({
		applied: flag$1,
		turn: maybe(number),
		prompt: maybe(text$1),
		conversation: flag$1,
		files: z.array(z.object({
			path: text$1,
			action: z.enum([
				"restore",
				"recreate",
				"delete",
				"chmod"
			]),
			folder: flag$1
		})),
		conflicts: pathNotes,
		unrecoverable: pathNotes,
		leftOut: pathNotes,
		failed: pathNotes,
		complete: flag$1,
		commits: z.array(z.object({
			id: text$1,
			subject: text$1
		})),
		gaps: z.array(text$1)
	}),
	get_diff: z.object({
		diff: text$1,
		gaps: z.array(text$1)
	}),
	get_changes: z.object({
		files: z.array(changedFile),
		more: number,
		gaps: z.array(text$1)
	}),
	get_tree: z.object({ turns: z.array(z.object({
		number,
		parent: maybe(number),
		prompt: text$1,
		time: text$1,
		active: flag$1
	})) }),
	go_to_turn: state,
	get_tasks: z.object({ tasks: z.array(task) }),
	get_task_output: z.object({
		task,
		output: text$1
	}),
	stop_task: z.object({ task }),
	get_cards: z.object({ cards: z.array(card) }),
	press_button: pressed,
	call_tool: called,
	get_panels: z.object({
		panels: z.array(z.object({
			cwd: text$1,
			modules: z.array(text$1),
			running: z.array(task)
		})),
		stamp: text$1
	}),
	get_panel: z.object({
		cards: z.array(card),
		hidden: z.array(text$1),
		files: text$1,
		stamp: text$1
	}),
	set_panel: nothing,
	call_panel_tool: called,
	stop_panel_task: z.object({ task }),
	report_card_error: nothing,
	get_jobs: z.object({
		jobs: z.array(job),
		stamp: text$1
	}),
	get_job: z.object({ job: maybe(job) }),
	get_matches: z.object({ matches: z.array(z.object({
		job,
		snippet: maybe(text$1)
	})) }),
	get_history: z.object({
		items: z.array(item),
		before: maybe(number)
	}),
	get_folder: z.object({
		folders: z.array(text$1),
		workspace: maybe(z.object({
			cwd: text$1,
			models,
			model: maybe(text$1),
			mode: permissionMode,
			isRepository: flag$1
		}))
	}),
	get_spending: z.object({
		days: z.array(text$1),
		rows: z.array(z.extend(usage, {
			day: text$1,
			model: text$1,
			cwd: text$1,
			requests: number,
			costUsd: maybe(number)
		}))
	}),
	start: z.extend(state, { warnings: z.array(text$1) }),
	unsubscribe: nothing,
	resume_job: state,
	stop_job: z.object({ job }),
	rename_job: nothing,
	remove_job: z.object({ kept: z.array(text$1) }),
	identify: nothing,
	get_server: z.object({
		pid: number,
		version: text$1,
		url: maybe(text$1),
		loaded: number,
		problems: z.array(text$1),
		moduleTasks: maybe(z.array(z.object({
			label: text$1,
			cwd: text$1
		}))),
		demo: maybe(flag$1)
	}),
	open_page: z.object({
		url: text$1,
		publicUrl: maybe(text$1),
		code: text$1
	}),
	get_schedules: z.object({ schedules: z.array(schedule) }),
	add_schedule: z.object({
		scheduleId: text$1,
		nextRun: text$1,
		warnings: z.array(text$1)
	}),
	set_schedule: nothing,
	remove_schedule: nothing,
	reload_schedules: nothing,
	run_schedule: z.object({ sessionId: text$1 })
};
// src/protocol/json-schema.ts
function rpcJsonSchema() {
	const id = z.union([z.string(), z.number()]);
	const envelope = {
		id: z.nullable(id),
		type: z.literal("response")
	};
	const commands = Object.entries(COMMANDS).map(([type, { input, about }]) => z.strictObject({
		id: z.optional(id),
		type: z.literal(type),
		...commandEnvelope(),
		...input()
	}).check(z.describe(about)));
	const successes = Object.entries(RESPONSES).map(([type, data]) => z.object({
		...envelope,
		command: z.literal(type),
		success: z.literal(true),
		data
	}));
	const failure = z.object({
		...envelope,
		command: z.nullable(z.string()),
		success: z.literal(false),
		error: z.string(),
		code: z.enum(ERROR_CODES),
		exitCode: z.optional(z.number())
	});
	const events = Object.entries(EVENTS).map(([type, fields]) => z.object({
		type: z.literal(type),
		sessionId: z.string(),
		seq: z.number(),
		...fields
	}));
	const parts = {
		Command: z.union(commands),
		Hello: z.object({
			type: z.literal("hello"),
			protocol: z.literal(1)
		}),
		Response: z.union([...successes, failure]),
		Event: z.union(events)
	};
	const definitions = Object.entries(parts).map(([name, schema]) => {
		const { $schema: _dialect, ...definition } = z.toJSONSchema(schema, { io: "input" });
		return [name, definition];
	});
	return {
		$schema: "https://json-schema.org/draft/2020-12/schema",
		title: `ama RPC, protocol 1`,
		anyOf: Object.keys(parts).map((name) => ({ $ref: `#/$defs/${name}` })),
		$defs: Object.fromEntries(definitions)
	};
}
// src/protocol/line-link.ts
function lineLink({ incoming, write, end }) {
	let closing = false;
	let read;
	return {
		send(command) {
			if (!closing) write(`${JSON.stringify(command)}\n`);
		},
		listen(onMessage, onEnd) {
			const readAll = async () => {
				for await (const line of incoming) if (line.trim()) onMessage(JSON.parse(line));
				return "The conversation's process has ended.";
			};
			read = readAll().catch((error) => `The connection to the conversation is broken: ${error}`).then((why) => void (closing || onEnd(why)));
		},
		async close() {
			closing = true;
			await end();
			await read;
		}
	};
}
// src/protocol/failure.ts
function failureOf({ id = null, type }, error, secrets = [], wasAborted = false) {
	const code = ERROR_CODES.find((each) => each === codeOf(error)) ?? (wasAborted ? "aborted" : "failed");
	const exitCode = error instanceof AmaError && error.exitCode !== EXIT.failed ? error.exitCode : void 0;
	return {
		id,
		type: "response",
		command: type,
		success: false,
		error: redact(messageOf(error), secrets),
		code,
		exitCode
	};
}
// src/protocol/server-link.ts
const FIRST_DELAY_MS = 50;
const MAX_DELAY_MS = 5e3;
const HANDSHAKE_MS = 5e3;
const OWN_ID = "link";
const BEAT_ID = "link-beat";
const STARTS_WORK = /^(?:prompt|steer|follow_up|start|add_schedule)$/;
const MAY_REPEAT = /^(?:get_\w+|set_\w+|\w+_response|open|settle|subscribe|identify|stop_job|rename_job)$/;
const TOKEN_PROTOCOL = "bearer.";
const uniqueKey = () => [...crypto.getRandomValues(new Uint32Array(4))].join("-");
function socketUrl(address) {
	return /^https?:/i.test(address) ? `ws${address.slice(4).replace(/\/$/, "")}/api/rpc` : `ws+unix://${address}:/api/rpc`;
}
function keyFor(command) {
	const isCommand = command.type === "prompt" && !command.literal && /^\s*\//.test(command.message);
	return STARTS_WORK.test(command.type) && !isCommand ? uniqueKey() : void 0;
}
var ServerConnection = class {
	#options;
	#channels = new Set();
	#socket;
	#timer;
	#state = "new";
	#hasHeard = false;
	#lostAt = 0;
	constructor(options) {
		this.#options = options;
	}
	link(sessionId, isOnly = false) {
		const channel = {
			sessionId,
			isOnly,
			unanswered: new Map(),
			deliver() {},
			end() {}
		};
		return {
			send: (value) => {
				const given = value;
				if (given.type === "subscribe") channel.sessionId ??= given.sessionId;
				const command = {
					sessionId: given.type === "start" ? void 0 : channel.sessionId,
					key: keyFor(given),
					...given
				};
				channel.unanswered.set(command.id ?? Symbol(), command);
				if (this.#state === "open") this.#write(command);
			},
			listen: (deliver, end) => {
				this.#channels.add(Object.assign(channel, {
					deliver,
					end
				}));
				queueMicrotask(() => this.#state === "new" && !this.#socket && this.#connect(FIRST_DELAY_MS));
			},
			close: async () => {
				if (isOnly) return this.close();
				if (this.#channels.delete(channel) && sessionId && this.#state === "open") this.#write({
					id: BEAT_ID,
					type: "unsubscribe",
					sessionId
				});
			}
		};
	}
	check() {
		if (this.#state === "lost" && !this.#socket) this.#connect(FIRST_DELAY_MS);
		else if (this.#state === "open") this.#askForSignOfLife(Math.min(HANDSHAKE_MS, this.#options.heartbeatMs ?? HANDSHAKE_MS));
	}
	close(why) {
		this.#state = "closed";
		this.#dropSocket();
		if (why) for (const channel of this.#channels) channel.end(why);
	}
	#write(command) {
		this.#socket?.send(JSON.stringify(command));
	}
	#after(ms, action) {
		clearTimeout(this.#timer);
		this.#timer = setTimeout(action, ms);
	}
	#dropSocket() {
		clearTimeout(this.#timer);
		if (this.#socket) Object.assign(this.#socket, {
			onopen: null,
			onmessage: null,
			onclose: null,
			onerror: null
		}).close();
		this.#socket = void 0;
	}
	#take(message) {
		this.#hasHeard = true;
		if (message.type === "response" && (message.id === BEAT_ID || !message.success && message.error === "The server is stopping.")) return;
		for (const channel of this.#channels) {
			if (message.type === "response") {
				if (message.id === OWN_ID + (channel.sessionId ?? "") || message.id === OWN_ID) {
					if (!message.success) this.#end(channel, message.error);
					continue;
				}
				if (!channel.unanswered.delete(message.id) && !channel.isOnly) continue;
				if (message.success && message.command === "start" && channel.isOnly) channel.sessionId ??= message.data.sessionId;
				if (message.success && message.command === "subscribe") channel.subscription ??= {};
			} else if (message.type !== "hello") {
				if (!channel.isOnly && message.sessionId !== channel.sessionId) continue;
				channel.subscription = { after: message.seq };
			}
			channel.deliver(message);
		}
	}
	#end(channel, why) {
		if (channel.isOnly) this.close(why);
		else if (this.#channels.delete(channel)) channel.end(why);
	}
	#askForSignOfLife(withinMs) {
		this.#hasHeard = false;
		this.#write({
			id: BEAT_ID,
			type: "get_server"
		});
		this.#after(withinMs, () => this.#hasHeard ? this.#beat() : this.#retry(FIRST_DELAY_MS));
	}
	#beat() {
		const { heartbeatMs } = this.#options;
		this.#hasHeard = false;
		if (heartbeatMs) this.#after(heartbeatMs, () => this.#hasHeard ? this.#beat() : this.#askForSignOfLife(heartbeatMs));
		else clearTimeout(this.#timer);
	}
	#retry(delayMs) {
		const { retryMs = Number.POSITIVE_INFINITY, retriesFirst, onStatus } = this.#options;
		this.#dropSocket();
		if (this.#state === "new" && !retriesFirst) return void this.close("The server cannot be reached, or has refused the token.");
		if (this.#state !== "lost") {
			const wasOpen = this.#state === "open";
			[this.#state, this.#lostAt] = ["lost", Date.now()];
			if (wasOpen) for (const channel of this.#channels) this.#failUnrepeatable(channel);
			onStatus?.("lost");
		}
		if (this.#state !== "lost") return;
		if (Date.now() - this.#lostAt >= retryMs) this.close("The server has gone.");
		else this.#after(delayMs * (.5 + Math.random()), () => this.#connect(Math.min(delayMs * 2, MAX_DELAY_MS)));
	}
	#failUnrepeatable({ unanswered, deliver }) {
		for (const [id, command] of unanswered) {
			if (command.key || MAY_REPEAT.test(command.type)) continue;
			unanswered.delete(id);
			deliver(failureOf(command, new CodedError("aborted", "The server went away, and may or may not have done it.")));
		}
	}
	#connect(delayMs) {
		const { address, token } = this.#options;
		const now = typeof address === "string" ? address : address();
		if (!now) return void this.#retry(delayMs);
		const socket = new WebSocket(socketUrl(now), token ? [TOKEN_PROTOCOL + token] : []);
		const lose = () => this.#retry(this.#state === "open" ? FIRST_DELAY_MS : delayMs);
		this.#socket = socket;
		this.#after(HANDSHAKE_MS, lose);
		socket.onopen = () => this.#greet();
		socket.onmessage = ({ data }) => this.#take(JSON.parse(String(data)));
		socket.onclose = socket.onerror = lose;
	}
	#greet() {
		const { greeting, onStatus } = this.#options;
		const wasLost = this.#state === "lost";
		this.#state = "open";
		this.#beat();
		if (greeting) this.#write({
			...greeting,
			id: OWN_ID
		});
		for (const { sessionId, subscription, unanswered } of this.#channels) {
			if (subscription) this.#write({
				id: OWN_ID + (sessionId ?? ""),
				type: "subscribe",
				sessionId,
				...subscription
			});
			for (const command of unanswered.values()) this.#write(command);
		}
		if (wasLost) onStatus?.("back");
	}
};
const serverLink = (options) => new ServerConnection(options).link(options.sessionId, true);
// src/protocol/program/given-schema.ts
const isZod = (given) => "_zod" in given;
function readSchema(given) {
	if (isZod(given)) {
		const { $schema: _dialect, ...json } = z.toJSONSchema(given, { io: "input" });
		return {
			json,
			schema: given
		};
	}
	if ("~standard" in given && !("$schema" in given)) throw new TypeError("It must be a JSON Schema or a schema of zod 4.");
	return { json: { ...given } };
}
function inputOf(given = {}) {
	const { json, schema } = readSchema(given);
	return {
		parameters: {
			type: "object",
			...json
		},
		...schema && { schema }
	};
}
// src/protocol/program/answers.ts
const shown$1 = (value) => oneLine(typeof value === "bigint" ? `${value}n` : JSON.stringify(value) ?? String(value), 200);
// src/protocol/program/tools.ts
const isPlugin = (tool) => isRecord(tool) && "config" in tool;
function resultProblem(name, returned) {
	const content = isRecord(returned) ? returned.content ?? (returned.success === false && "") : returned;
	if (typeof content === "string" || isRecord(returned) && Array.isArray(content)) return void 0;
	return `The tool ${name} returned ${isRecord(returned) ? `an object with ${shown$1(Object.keys(returned))}` : `a value of type ${typeof returned}`}. A result is an object whose content is text.`;
}
function fromPluginResult(returned) {
	const isResult = isRecord(returned) && ("success" in returned || "content" in returned);
	const isError = isResult && (returned.success === false || returned.isError === true);
	const { content, error, images = [], metadata } = isResult ? returned : { content: returned };
	const said = typeof content === "string" ? content : JSON.stringify(content);
	const failure = isError && error ? messageOf(error) : void 0;
	return {
		content: [{
			type: "text",
			text: [...new Set([said, failure])].filter(Boolean).join("\n")
		}, ...images.map((image) => ({
			...image,
			type: "image"
		}))],
		isError,
		details: metadata,
		terminate: !isError && metadata?.agentRunStop === true
	};
}
const hasOnlyPath = (input) => isRecord(input) && typeof input.path === "string" && !("filePath" in input);
const withFilePath = (args) => hasOnlyPath(args) ? Object.defineProperty(args, "filePath", { value: args.path }) : args;
// src/system/suggest.ts
const MAX_WORD_LENGTH = 200;
function distance(a, b) {
	let twoAbove = [];
	let above = Array.from({ length: b.length + 1 }, (_, column) => column);
	for (let i = 1; i <= a.length; i++) {
		const row = [i];
		for (let j = 1; j <= b.length; j++) {
			const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
			row[j] = Math.min((above[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, (above[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1), swapped ? (twoAbove[j - 2] ?? 0) + 1 : Number.POSITIVE_INFINITY);
		}
		[twoAbove, above] = [above, row];
	}
	return above[b.length] ?? 0;
}
function nearest(word, candidates, orPart = true) {
	if (word.length > MAX_WORD_LENGTH) return void 0;
	const fold = (text) => text.toLowerCase().replace(/[-_]/g, "");
	const wanted = fold(word);
	const allowed = Math.max(1, Math.floor(wanted.length / (orPart ? 3 : 5)));
	let best;
	for (const candidate of candidates) {
		const folded = fold(candidate);
		const edits = distance(wanted, folded);
		const overlaps = orPart && Math.min(wanted.length, folded.length) >= 3 && (folded.includes(wanted) || wanted.includes(folded));
		const tie = folded.length === wanted.length ? 0 : .5;
		const score = edits <= allowed ? edits + tie : overlaps ? MAX_WORD_LENGTH + edits : void 0;
		if (score !== void 0 && (!best || score < best.score)) best = {
			candidate,
			score
		};
	}
	return best?.candidate;
}
function didYouMean(word, candidates) {
	const match = nearest(word, candidates);
	return match === void 0 ? "" : ` Did you mean "${match}"?`;
}
// src/system/formats/schema.ts
const MAX_PROBLEMS = 10;
const MAX_SHOWN_CHARS = 20;
function check(schema, value) {
	const result = z.safeParse(schema, value);
	if (result.success) return {
		ok: true,
		value: result.data
	};
	return {
		ok: false,
		problems: result.error.issues.flatMap((issue) => describe(issue, schema, value)).slice(0, MAX_PROBLEMS)
	};
}
function checked(schema, value, what) {
	const result = check(schema, value);
	if (result.ok) return result.value;
	throw new TypeError(`${what ? `${what}: ` : ""}${result.problems.join(" ")}`);
}
function pathText(path) {
	return path.map((key, i) => typeof key === "number" ? `[${key}]` : `${i ? "." : ""}${String(key)}`).join("");
}
function unwrap(schema) {
	const def = schema?._zod.def;
	if (def && "innerType" in def) return unwrap(def.innerType);
	if (def?.type === "union") return def.options.map(unwrap).find((option) => option?.type === "object");
	return def?.type === "pipe" ? unwrap(def.in)?.type === "transform" ? unwrap(def.out) : unwrap(def.in) : def;
}
function keysAt(root, path) {
	let def = unwrap(root);
	for (const key of path) if (def?.type === "object") def = unwrap(def.shape[String(key)]);
	else if (def?.type === "array") def = unwrap(def.element);
	else if (def?.type === "record") def = unwrap(def.valueType);
	else return [];
	return def?.type === "object" ? Object.keys(def.shape) : [];
}
function valueAt(root, path) {
	return path.reduce((value, key) => (isRecord(value) || Array.isArray(value)) && Object.hasOwn(value, key) ? Reflect.get(value, key) : void 0, root);
}
function shown(value) {
	const json = JSON.stringify(value) ?? "";
	if (json.length <= MAX_SHOWN_CHARS) return json;
	return Array.isArray(value) ? "a list" : isRecord(value) ? "an object" : `a ${typeof value}`;
}
function describe(issue, schema, root) {
	const place = issue.path.length ? `"${pathText(issue.path)}"` : "The value";
	const value = valueAt(root, issue.path);
	const actual = shown(value);
	if (value === void 0 && issue.code !== "custom") return [`${place} is missing.`];
	switch (issue.code) {
		case "unrecognized_keys": {
			const known = keysAt(schema, issue.path);
			const hint = (key) => didYouMean(key, known) || ` The keys here are: ${known.join(", ")}.`;
			return issue.keys.map((key) => `Unknown key "${pathText([...issue.path, key])}".${hint(key)}`);
		}
		case "invalid_type": {
			const kind = {
				int: "whole number",
				record: "object"
			}[issue.expected] ?? issue.expected;
			return [`${place} must be ${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind}, not ${actual}.`];
		}
		case "invalid_value": {
			const allowed = issue.values.map(String);
			return [`${place} must be ${allowed.length > 1 ? `one of ${allowed.join(", ")}` : allowed[0]}, not ${actual}.${typeof value !== "string" ? "" : allowed.includes(value) ? " Leave out the quotes." : didYouMean(value, allowed)}`];
		}
		case "too_small":
			if (issue.origin !== "number" && issue.minimum === 1) return [`${place} must not be empty.`];
			return [`${place} must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}, not ${actual}.`];
		case "too_big": return [`${place} must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}, not ${actual}.`];
		case "invalid_union": {
			const meant = issue.errors.find((branch) => branch.some((each) => each.path.length || each.code !== "invalid_type"));
			if (!meant) return [`${place} cannot be ${actual}.`];
			return meant.flatMap((each) => describe({
				...each,
				path: [...issue.path, ...each.path]
			}, schema, root));
		}
		default: return [issue.message === "Invalid input" ? `${place} cannot be ${actual}.` : `${place} ${issue.message}.`];
	}
}
// src/rpc/callbacks.ts
const defineTool = (tool) => tool;
const schemaOf = (tool) => inputOf(isPlugin(tool) ? tool.config.function.parameters : tool.parameters);
function declarationOf(tool, workdir) {
	try {
		if (typeof tool.execute !== "function") throw new Error("It needs an execute function.");
		const common = {
			name: tool.name,
			deferred: tool.deferred,
			parameters: schemaOf(tool).parameters
		};
		if (!isPlugin(tool)) {
			const { description, permission, strict, promptGuidelines: guidelines } = tool;
			if (!permission) throw new Error("Its permission must be \"read\", \"write\" or \"execute\".");
			return {
				...common,
				description,
				permission,
				strict,
				guidelines,
				asks: true
			};
		}
		const { description, strict } = tool.config.function;
		const asks = tool.permissionGate === "sdk";
		const guidance = tool.prompt?.({
			workdir,
			isSubagent: false
		});
		const permission = tool.isConcurrencySafe && !asks ? "read" : "execute";
		return {
			...common,
			description,
			strict,
			permission,
			asks,
			guidelines: guidance ? [guidance] : void 0
		};
	} catch (error) {
		throw new TypeError(`The tool ${JSON.stringify(tool?.name)} cannot be registered. ${messageOf(error)}`);
	}
}
const AT_THE_ENDS = ["SessionStart", "SessionEnd"];
function declare({ tools = [], hooks = {}, memory, onApproval, onQuestion }, cwd) {
	const handlers = Object.entries(hooks).filter(([, handler]) => handler !== void 0);
	for (const [name, handler] of handlers) if (typeof handler !== "function") throw new TypeError(`hooks: the handler for ${name} is not a function.`);
	return {
		tools: tools.map((tool) => declarationOf(tool, cwd)),
		hooks: handlers.flatMap(([name]) => AT_THE_ENDS.includes(name) ? [] : name),
		memory: memory && { tool: memory.tool },
		approvals: onApproval !== void 0,
		questions: onQuestion !== void 0
	};
}
function isJson(value) {
	try {
		JSON.stringify(value);
		return true;
	} catch {
		return false;
	}
}
async function runTool(tool, given, ctx, warn) {
	const { schema } = schemaOf(tool);
	const input = schema ? check(schema, given) : {
		ok: true,
		value: given
	};
	if (!input.ok) throw new Error(`Invalid input for ${tool.name}:\n${input.problems.join("\n")}`);
	const args = isRecord(input.value) ? input.value : {};
	const { cwd: workdir, signal: abortSignal, depth: recursionDepth, ...same } = ctx;
	const returned = await (isPlugin(tool) ? tool.execute(args, {
		...same,
		workdir,
		abortSignal,
		recursionDepth
	}) : tool.execute(args, ctx));
	const problem = (isPlugin(tool) || !isJson(returned)) && resultProblem(tool.name, returned);
	if (problem) warn(problem);
	const result = isPlugin(tool) ? fromPluginResult(returned) : returned;
	return isRecord(result) && !isJson(result.details) ? {
		...result,
		details: void 0
	} : result;
}
function carryOut(client, lent, warn) {
	const running = new Map();
	async function resultOf({ requestId, kind, name, input, context }, signal) {
		if (kind === "approval") return lent.onApproval?.(input, signal);
		if (kind === "question") return lent.onQuestion?.(input, signal);
		if (kind === "memory") return lent.memory?.store[name](input);
		if (kind === "hook") {
			const event = isRecord(input) && "args" in input ? {
				...input,
				args: withFilePath(input.args)
			} : input;
			return lent.hooks?.[name]?.(event);
		}
		const tool = lent.tools?.find((each) => each.name === name);
		if (!tool) throw new Error(`The program has no tool ${name}.`);
		const onUpdate = (partial) => client.tell("callback_progress", {
			requestId,
			partial: String(partial)
		});
		return runTool(tool, input, {
			...context,
			toolCallId: context.toolCallId ?? "",
			signal,
			onUpdate
		}, warn);
	}
	async function answer(request) {
		const { requestId } = request;
		const controller = new AbortController();
		running.set(requestId, controller);
		try {
			await client.request("callback_response", {
				requestId,
				result: await resultOf(request, controller.signal)
			});
		} catch (error) {
			client.tell("callback_response", {
				requestId,
				error: messageOf(error)
			});
		} finally {
			running.delete(requestId);
		}
	}
	client.listen((event) => {
		if (event.type === "callback_request") answer(event);
		else if (event.type === "callback_cancelled") running.get(event.requestId)?.abort();
	});
	return () => {
		for (const controller of running.values()) controller.abort();
	};
}
// src/protocol/empty-result.ts
const emptyResult = (ending) => ({
	sessionId: "",
	model: "",
	text: "",
	...ending,
	warnings: [],
	durationMs: 0,
	turnCount: 0,
	toolCallCount: 0,
	deniedTools: [],
	usage: {
		inputTokens: 0,
		outputTokens: 0,
		cacheReadTokens: 0,
		cacheWriteTokens: 0,
		totalTokens: 0
	}
});
// src/protocol/program/arguments.ts
const printWarning = (message) => console.warn(`ama: ${inert(message)}`);
const warningTo = ({ onWarning = printWarning }) => (message) => void (async () => onWarning(message))().catch((error) => printWarning(`${message} (onWarning failed: ${messageOf(error)})`));
const checkedLater = z.optional(z.unknown());
const text = z.optional(z.string());
const name = z.optional(z.string().check(z.minLength(1)));
const flag = z.optional(z.boolean());
const list = z.optional(z.array(z.unknown()));
const positive = z.optional(z.number().check(z.positive()));
const atLeast = (least) => z.optional(z.int().check(z.minimum(least)));
const callback = z.optional(z.custom((value) => typeof value === "function", "must be a function"));
const having = (method, what) => z.custom((value) => isRecord(value) && typeof Reflect.get(value, method) === "function", `must be ${what}`);
const object = z.optional(z.custom(isRecord, "must be an object"));
const abortSignal = z.optional(having("throwIfAborted", "an AbortSignal"));
const limits = z.optional(z.strictObject({
	maxTurns: atLeast(1),
	maxCostUsd: positive,
	maxTotalTokens: atLeast(1),
	maxTimeMs: positive
}));
const memory = z.optional(z.object({
	store: having("recall", "a MemoryStore"),
	tool: flag,
	recallQuery: callback,
	format: callback
}));
const MCP_KEYS = "type command args env cwd url headers oauth timeoutMs disabled description".split(" ");
const mcpServer = z.strictObject(Object.fromEntries(MCP_KEYS.map((key) => [key, checkedLater]))).check(z.refine(({ command, url }) => !command !== !url, "needs either \"command\" or \"url\""));
const mcpServers = z.optional(z.record(z.string(), mcpServer));
const callbacks = {
	onApproval: callback,
	onQuestion: callback,
	onWarning: callback
};
const GUARD = /^(?:permission|max(?:Turns$|Cost|Budget|Total|Time)|(?:hooks|onToolCall|allowedRules|limits|trust|lockedDown|(?:builtIn|allowed|disallowed)Tools|(?:abort)?signal)$)/i;
const OUR_NAMES = new Map([["signal", "abortSignal"], ["allowedTools", "builtInTools"]]);
function checkArguments(taker, shape, given, { onWarning = printWarning }) {
	checked(z.object(shape), given, taker);
	for (const [key, value] of Object.entries(given)) {
		if (value === void 0 || Object.hasOwn(shape, key)) continue;
		const ours = OUR_NAMES.get(key);
		const hint = ours && ours in shape ? ` Did you mean "${ours}"?` : didYouMean(key, Object.keys(shape));
		if (taker !== "query" && [key, nearest(key, Object.keys(shape)) ?? ""].some((each) => GUARD.test(each))) throw new TypeError(`${taker} takes no "${key}", and would run without that restriction.${hint}`);
		onWarning(`${taker} takes no "${key}", so it has no effect.${hint}`);
	}
}
// src/protocol/program/run-stream.ts
function runStream(given, run) {
	const left = new AbortController();
	const waiting = [];
	let [isOver, wake] = [false, () => {}];
	const emit = (event) => {
		if (!left.signal.aborted) waiting.push(event);
		wake();
	};
	const result = run(emit, given ? AbortSignal.any([given, left.signal]) : left.signal);
	const over = Promise.allSettled([result]).then(() => {
		isOver = true;
		wake();
	});
	async function* events() {
		try {
			while (!isOver || waiting.length) if (waiting.length) yield* waiting.splice(0);
			else await new Promise((resolve) => wake = resolve);
			await result;
		} finally {
			left.abort();
			await over;
		}
	}
	const iterator = events();
	return {
		result,
		[Symbol.asyncIterator]: () => iterator
	};
}
// src/protocol/program/session.ts
function modeNamed(name) {
	const mode = PERMISSION_MODES.find((each) => each === normalizeMode(String(name)));
	if (mode) return mode;
	const hint = didYouMean(String(name), PERMISSION_MODES) || ` There are: ${PERMISSION_MODES.join(", ")}.`;
	throw new TypeError(`There is no permission mode "${name}".${hint}`);
}
const SESSION_OPTIONS = {
	...callbacks,
	cwd: text,
	env: checkedLater,
	model: name,
	thinking: z.optional(z.enum(THINKING_LEVELS)),
	systemPrompt: text,
	appendSystemPrompt: text,
	permissionMode: text,
	limits,
	builtInTools: z.optional(z.array(z.string().check(z.regex(/^[^\s,]+$/, "must be a tool's name")))),
	lockedDown: flag,
	trust: flag,
	mcpServers,
	memory,
	modules: flag,
	userFiles: flag,
	sessionDir: text,
	resume: text
};
function checkCombination({ resume, sessionDir, userFiles, trust, lockedDown }) {
	if (resume && !sessionDir && !userFiles) throw new TypeError("resume needs sessionDir or userFiles.");
	if (trust && lockedDown) throw new TypeError("Give either trust or lockedDown, not both.");
}
const blocksSchema = z.array(z.discriminatedUnion("type", [z.object({
	type: z.literal("text"),
	text: z.string()
}), z.object({
	type: z.literal("image"),
	mimeType: z.string(),
	data: z.string()
})]));
function checkedPrompt(content) {
	if (typeof content !== "string") checked(blocksSchema, content, "A prompt is text, or a list of text and image blocks");
	if (typeof content === "string" ? content.trim() : content.length) return content;
	throw new TypeError("A prompt must not be empty.");
}
const PROMPT_OPTIONS = {
	schema: object,
	abortSignal
};
// src/rpc/child.ts
const MAX_STDERR_CHARS = 2e3;
const EXIT_MS = 1e4;
async function startChild([program = "", ...args], options) {
	const [{ spawn }, { once }] = [process.getBuiltinModule("node:child_process"), process.getBuiltinModule("node:events")];
	const child = spawn(program, args, {
		...options,
		stdio: "pipe",
		windowsHide: true
	});
	await once(child, "spawn").catch((cause) => {
		throw new Error(`${program} could not be started (${cause.message}). Install ama, or name it with the option command or the variable AMA_BIN.`, { cause });
	});
	let said = "";
	child.stderr.setEncoding("utf8").on("data", (chunk) => {
		said = tail(said + chunk, MAX_STDERR_CHARS);
	});
	child.stdin.on("error", () => {});
	const ended = once(child, "close").then(([code, signal]) => said.trim() || `ama has ended (${signal ?? code}).`);
	async function* incoming() {
		let start = "";
		for await (const chunk of child.stdout.setEncoding("utf8")) {
			const lines = String(chunk).split("\n");
			lines[0] = start + lines[0];
			start = lines.pop() ?? "";
			yield* lines;
		}
	}
	async function end() {
		child.stdin.end();
		const timer = setTimeout(() => child.kill("SIGKILL"), EXIT_MS);
		await ended;
		clearTimeout(timer);
	}
	return {
		link: lineLink({
			incoming: incoming(),
			write: (line) => void child.stdin.write(line),
			end
		}),
		ended
	};
}
// src/rpc/launch.ts
function flagsFor(options) {
	const { limits = {}, permissionMode, userFiles, sessionDir, trust = userFiles ? void 0 : false } = options;
	const values = {
		model: options.model,
		thinking: options.thinking,
		"permission-mode": permissionMode && modeNamed(permissionMode),
		tools: options.builtInTools?.join(","),
		resume: options.resume || void 0,
		"max-turns": limits.maxTurns,
		"max-cost": limits.maxCostUsd,
		"max-total-tokens": limits.maxTotalTokens,
		"max-time": limits.maxTimeMs && limits.maxTimeMs / 1e3
	};
	const switches = {
		"locked-down": options.lockedDown,
		trust,
		"no-trust": trust === false,
		"no-session": !sessionDir && !userFiles
	};
	return [
		...Object.entries(values).flatMap(([flag, value]) => value === void 0 ? [] : `--${flag}=${value}`),
		...Object.entries(switches).flatMap(([flag, isOn]) => isOn ? `--${flag}` : []),
		...options.flags ?? []
	];
}
async function withOptionFiles(options, start) {
	const fs = process.getBuiltinModule("node:fs/promises");
	const [path, os] = [process.getBuiltinModule("node:path"), process.getBuiltinModule("node:os")];
	const folder = await fs.mkdtemp(path.join(os.tmpdir(), "ama-"));
	const fileWith = async (name, text) => {
		await fs.writeFile(path.join(folder, name), text);
		return path.join(folder, name);
	};
	try {
		const { userFiles = false, modules, mcpServers, sessionDir, systemPrompt, appendSystemPrompt } = options;
		const profile = {
			embedded: true,
			userFiles,
			modules,
			mcpServers,
			config: {
				...options.config,
				...options.memory !== void 0 && { memory: { enabled: false } }
			},
			sessionDir: sessionDir && path.resolve(sessionDir)
		};
		const flags = [`--profile=${await fileWith("startSession", JSON.stringify(profile))}`];
		for (const [flag, text] of Object.entries({
			"system-prompt": systemPrompt,
			"append-system-prompt": appendSystemPrompt
		})) if (text !== void 0) flags.push(`--${flag}=@${await fileWith(flag, text)}`);
		return await start(flags);
	} finally {
		await fs.rm(folder, {
			recursive: true,
			force: true
		});
	}
}
// src/rpc/session.ts
const OPTIONS = {
	...SESSION_OPTIONS,
	memory: z.optional(z.strictObject({
		store: having("recall", "a MemoryStore"),
		tool: flag
	})),
	config: object,
	tools: list,
	hooks: object,
	command: z.optional(z.union([z.string(), z.array(z.string())])),
	flags: z.optional(z.array(z.string()))
};
function messageFor(content) {
	const said = checkedPrompt(content);
	return typeof said === "string" ? { message: said } : {
		message: "",
		attachments: said
	};
}
function withParsedAnswer(result, schema) {
	if (!schema || result.structured === void 0) return result;
	const answer = check(schema, result.structured);
	if (answer.ok) return {
		...result,
		structured: answer.value
	};
	const error = `The answer does not fit the schema. ${answer.problems.join(" ")}`;
	return {
		...result,
		structured: void 0,
		stopReason: "error",
		errorKind: "no-answer",
		error
	};
}
async function connect(options, cwd, warn) {
	const { env = process.env, command = process.env.AMA_BIN || "ama" } = options;
	const flags = flagsFor(options);
	return withOptionFiles(options, async (more) => {
		const { link, ended } = await startChild([
			command,
			"--mode=rpc",
			flags,
			more
		].flat(), {
			cwd,
			env
		});
		const client = new Client(link);
		let [isOpen, failure] = [false, void 0];
		const tell = (warning) => {
			if (warning) queueMicrotask(() => warn(warning));
		};
		client.listen((event) => {
			if (event.type === "agent_settled") tell(event.warning);
			if (event.type !== "notification" || event.level === "info") return;
			if (isOpen || event.level !== "error") return tell(event.message);
			tell(failure);
			failure = event.message;
		});
		try {
			const state = await client.request("get_state");
			isOpen = true;
			tell(failure);
			return [client, state];
		} catch {
			await client.close();
			throw new CodedError("failed", (failure ?? await ended).replace(/^ama: (?:\S*[/\\](?=startSession))?/, ""));
		}
	});
}
async function startSession(options = {}) {
	checkArguments("startSession", OPTIONS, options, options);
	checkCombination(options);
	const { cwd = process.cwd(), hooks = {} } = options;
	const warn = warningTo(options);
	if (!process.getBuiltinModule("node:fs").statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`The working directory ${cwd} is not a folder.`);
	const lent = declare(options, cwd);
	const failures = new Set();
	const guarded = async (what, callback) => {
		try {
			await callback();
		} catch (error) {
			const failure = `${what} failed: ${messageOf(error)}`;
			if (!failures.has(failure)) warn(failure);
			failures.add(failure);
		}
	};
	const [client, opened] = await connect(options, cwd, warn);
	let { sessionId: id, sessionFile: file, model } = opened;
	let [isPrompting, disposed] = [false, void 0];
	client.listen((event) => {
		if (event.type === "session_start") [id, file] = [event.sessionId, event.sessionFile];
		else if (event.type === "model_select") model = modelName(event.model);
	});
	const abandonCallbacks = carryOut(client, options, warn);
	client.onEnd = abandonCallbacks;
	await client.request("set_callbacks", lent).catch(async (error) => {
		await client.close();
		throw new TypeError(messageOf(error));
	});
	await guarded("The SessionStart hook", () => hooks.SessionStart?.({
		type: "SessionStart",
		sessionId: id,
		depth: 0
	}));
	const subscribe = (listener) => client.listen((event) => void (event.type.startsWith("callback_") || guarded("A listener", () => listener(event))));
	async function prompt(content, given = {}) {
		checkArguments("prompt", PROMPT_OPTIONS, given, options);
		const { json, schema } = given.schema ? readSchema(given.schema) : {};
		const { abortSignal: signal } = given;
		const fields = {
			...messageFor(content),
			schema: json,
			literal: true,
			wait: true
		};
		if (disposed) throw new Error("The session is closed.");
		if (isPrompting) throw busyError();
		const aborted = {
			...emptyResult({ stopReason: "aborted" }),
			sessionId: id,
			model
		};
		if (signal?.aborted) return aborted;
		const abort = () => void (signal?.aborted && client.tell("interrupt"));
		const unsubscribe = client.listen(({ type }) => type === "agent_start" && abort());
		signal?.addEventListener("abort", abort);
		isPrompting = true;
		try {
			const { result } = await client.request("prompt", fields);
			file ??= disposed ? void 0 : (await client.request("get_state").catch(() => void 0))?.sessionFile;
			return result ? withParsedAnswer(result, schema) : aborted;
		} finally {
			isPrompting = false;
			signal?.removeEventListener("abort", abort);
			unsubscribe();
		}
	}
	const dispose = () => {
		disposed ??= (async () => {
			await client.request("abort").catch(() => {});
			await client.close();
			abandonCallbacks();
			await guarded("The SessionEnd hook", () => hooks.SessionEnd?.({
				type: "SessionEnd",
				sessionId: id,
				depth: 0,
				reason: "exit"
			}));
		})();
		return disposed;
	};
	return {
		client,
		get id() {
			return id;
		},
		get file() {
			return file;
		},
		get model() {
			return model;
		},
		subscribe,
		prompt,
		stream: (content, given = {}) => runStream(given.abortSignal, (emit, abortSignal) => {
			client.tell("watch_subagents");
			const unsubscribe = subscribe(emit);
			return prompt(content, {
				...given,
				abortSignal
			}).finally(unsubscribe);
		}),
		steer: async (content) => (await client.request("steer", messageFor(content))).status,
		followUp: async (content) => (await client.request("follow_up", messageFor(content))).status,
		abort: async () => void await client.request("interrupt"),
		idle: async () => void await client.request("settle"),
		setModel: async (reference) => void await client.request("set_model", {
			model: reference,
			duringRun: true
		}),
		setMode: async (mode) => void await client.request("set_mode", { mode: modeNamed(mode) }),
		command: (name, args) => client.request("run_command", {
			name: name.replace(/^\//, ""),
			args
		}),
		tools: async () => (await client.request("get_tools")).tools,
		transcript: async () => (await client.request("get_transcript")).items,
		dispose,
		[Symbol.asyncDispose]: dispose
	};
}
export { PROTOCOL_VERSION as RPC_PROTOCOL_VERSION, Client as RpcClient, defineTool, lineLink, rpcJsonSchema, serverLink, startSession };
