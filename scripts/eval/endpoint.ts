// The evaluation's only use of ama's source: the binary never prints a key, so it cannot say how to call a model.
import { ModelCatalog } from "../../src/settings/model-catalog.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { ProcessRunner } from "../../src/system/processes/process.ts";

export type Endpoint = Awaited<ReturnType<ModelCatalog["resolve"]>>;

/** The address, key and description that `ama --model NAME` would use. */
export async function findEndpoint(name: string): Promise<Endpoint> {
  const { config, env, credentials } = await loadSettings("/", process.env, { trust: false });
  const processes = new ProcessRunner();
  try {
    return await new ModelCatalog({ config, env, credentials }, processes).resolve(name);
  } finally {
    await processes.dispose();
  }
}
