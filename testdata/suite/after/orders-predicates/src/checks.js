import { signedIn, withinSize } from "./limits.js";

export const session = (request) => signedIn(request);
export const size = (request) => withinSize(request);
