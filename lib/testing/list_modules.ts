/** Preload this to have a process write the URL of each module that it loaded to the file in `MODULE_LIST`. */
import { registerHooks } from "node:module";

const urls = new Set<string>();
registerHooks({
  resolve(specifier, context, nextResolve): ReturnType<typeof nextResolve> {
    const resolved = nextResolve(specifier, context);
    urls.add(resolved.url);
    return resolved;
  },
});
addEventListener("unload", () => Deno.writeTextFileSync(Deno.env.get("MODULE_LIST")!, [...urls].join("\n")));
