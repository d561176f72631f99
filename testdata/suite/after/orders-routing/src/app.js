import * as checks from "./checks.js";
import * as handlers from "./handlers.js";
import { parse } from "./body.js";
import { once } from "./once.js";

export async function handle(request, store) {
  try {
    const body = parse(request.text ?? "{}");
    if (Object.values(checks).some((check) => check(request) === false)) return { status: 403 };
    const route = handlers[request.action];
    if (!route) return { status: 404 };
    const input = route.read ? route.read(body) : body;
    return { status: 200, body: await once(store, request, input, () => route.run(input, store, request)) };
  } catch (error) {
    return { status: error.status ?? 500 };
  }
}
