import { always, type Feature } from "../feature.ts";
import { workflows } from "./workflow.ts";

export const workflowFeature: Feature = always(workflows);
