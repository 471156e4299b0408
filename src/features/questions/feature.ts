import { askUser } from "../../tools/ask-user.ts";
import type { Feature } from "../feature.ts";

export const questionsFeature: Feature = { perConversation: ({ services }) => services.attendant.present && askUser };
