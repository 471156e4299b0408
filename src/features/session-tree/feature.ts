import type { Feature } from "../feature.ts";
import { sessionTreeCommands } from "./plugin.ts";

export const sessionTreeFeature: Feature = { perConversation: sessionTreeCommands };
