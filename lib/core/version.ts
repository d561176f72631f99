/** The release. A test keeps `deno.json` and `package.json` in step with it. */
export const VERSION = "0.1.0";
