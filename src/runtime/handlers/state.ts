import { commandsOf, stateOf, toolsOf } from "../../agent/session-state.ts";
import { modelName } from "../../protocol/content.ts";
import { messageOf } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { resolvePath } from "../../system/paths.ts";
import { transcriptOf } from "../transcript-items.ts";
import { type Handlers, requireIdle } from "./handler.ts";

const MAX_FILES = 50_000;
const LISTING_TIMEOUT_MS = 3000;

export const stateHandlers = {
  get_state: (_fields, { conversation }) => stateOf(conversation.session),

  async get_messages({ last = 0 }, { conversation }) {
    const { publicMessage } = await import("../../protocol/responses.ts");
    return { messages: conversation.session.messages.slice(-last).map((message) => publicMessage.parse(message)) };
  },

  get_transcript: (_fields, { conversation }) => ({ items: transcriptOf(conversation.session) }),

  get_tools: (_fields, { conversation }) => ({ tools: toolsOf(conversation.session) }),

  get_commands: (_fields, { conversation }) => ({ commands: commandsOf(conversation.session) }),

  async get_models(_fields, { conversation }) {
    const { modelChoices, describeModel } = await import("../../features/commands/choices.ts");
    return {
      models: modelChoices(conversation).map((each) => ({
        model: modelName(each),
        contextWindow: each.contextWindow,
        description: describeModel(each),
      })),
    };
  },

  async get_files(_fields, { conversation: { services, settings, worktree }, signal, release }) {
    release();
    const { runRipgrep } = await import("../../tools/search.ts");
    const paths: string[] = [];
    const search = {
      args: ["--files", "--null"],
      root: { folder: worktree?.cwd ?? settings.cwd, operand: ".", shown: (printed: string) => printed },
      separator: "\0",
      signal: AbortSignal.any([signal, AbortSignal.timeout(LISTING_TIMEOUT_MS)]),
    };
    // Whatever was found before a failure or the deadline is still worth offering.
    await runRipgrep(services, search, (printed) => paths.push(printed.replace(/^\.\//, "")) < MAX_FILES).catch(
      () => {},
    );
    return { paths };
  },

  async get_image({ path }, { conversation: { session, services } }) {
    const { MAX_IMAGE_FILE_BYTES, prepareImage } = await import("../../system/image.ts");
    const file = resolvePath(session.cwd, path, services.env);
    if (!statIfExists(file)?.isFile()) return {};
    try {
      return {
        image: await prepareImage(
          await Bun.file(file)
            .slice(0, MAX_IMAGE_FILE_BYTES + 1)
            .bytes(),
        ),
      };
    } catch (error) {
      throw new Error(`${path} cannot be attached: ${messageOf(error)}. Give a PNG, JPEG, GIF or WebP file.`);
    }
  },

  async set_model({ model, duringRun }, { conversation }) {
    if (!duringRun) requireIdle(conversation);
    await conversation.setModel(model);
    return stateOf(conversation.session);
  },

  set_thinking({ level, duringRun }, { conversation }) {
    if (!duringRun) requireIdle(conversation);
    conversation.session.setThinking(level);
    return stateOf(conversation.session);
  },

  set_mode({ mode }, { conversation: { session } }) {
    session.setMode(mode);
    return stateOf(session);
  },
} satisfies Partial<Handlers>;
