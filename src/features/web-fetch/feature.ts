import { always, type Feature } from "../feature.ts";
import { webFetch } from "./tool.ts";

export const webFetchFeature: Feature = always(webFetch);
