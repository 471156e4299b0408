import { askUser } from "../../tools/ask-user.ts";
import type { Feature } from "../feature.ts";

export const questionsFeature: Feature = {
  perConversation: ({ services, purpose }) => services.attendant.present && !purpose.isEmbedded && askUser(),
};
