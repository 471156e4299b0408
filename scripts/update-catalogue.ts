// Renews the built-in catalogue of models: `bun scripts/update-catalogue.ts [API_JSON DATE]`. Commit the result.
import { join } from "node:path";
import { catalogueFrom, catalogueText, MODELS_DEV_URL } from "../src/model/catalogue/models-dev.ts";

const [file, date = new Date().toISOString().slice(0, 10)] = process.argv.slice(2);
const data = await (file ? Bun.file(file) : await fetch(MODELS_DEV_URL)).json();
const catalogue = catalogueFrom(data, date);
await Bun.write(join(import.meta.dir, "../src/model/catalogue/generated.json"), catalogueText(catalogue));
console.log(`${Object.values(catalogue.providers).flatMap(Object.keys).length} models.`);
