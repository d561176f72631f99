// The project in the working directory, over an empty table.
import { pathToFileURL } from "node:url";

export const load = (name) => import(pathToFileURL(`src/${name}.js`));
export const store = (await load("store")).openStore(new Map());
const { handle } = await load("app");
export const call = (action, body, more) => handle({ user: "u", action, text: JSON.stringify(body), ...more }, store);
