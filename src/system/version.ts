import { version } from "../../package.json";

export const AMA_VERSION: string = version;
