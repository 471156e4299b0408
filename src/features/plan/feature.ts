import type { Feature } from "../feature.ts";

export const planFeature: Feature = {
  perConversation: async ({ purpose }) => purpose.reviewsPlans && (await import("./approval.ts")).planApproval(purpose),
};
