/**
 * For testing agents and dispatch rules with no model: scripts for `query()`, msw handlers that serve the same turns
 * to the real SDK, and fast-check arbitraries.
 *
 * @module
 */

/** The fast-check that the arbitraries belong to. */
export * as fc from "npm:fast-check@5.0.1";
export { type Script, scriptedOutcome, type Turn } from "../core/models/script.ts";
/** fast-check generators for the inputs of the pure functions, such as `definitions`, `rule` and `verdict`. */
export * as arbitraries from "./arbitraries.ts";
export { fetchThrough, messagesHandlers, type RequestBody, type Served, toSse } from "./handlers.ts";
