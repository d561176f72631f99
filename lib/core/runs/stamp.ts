import type { Start } from "./start.ts";

const RUN_DIGITS = 4;
const SERIAL_DIGITS = 8;

/** The ids of a run's event number `serial`. They are counted, not random, so that a replay gives the same ones. */
export function makeEventStamp(
  { sessionId, run }: Pick<Start, "sessionId" | "run">,
  serial: number,
): { session_id: string; uuid: string } {
  const hex = (value: number, width: number): string => value.toString(16).padStart(width, "0");
  const counts = hex(run, RUN_DIGITS) + hex(serial, SERIAL_DIGITS);
  return { session_id: sessionId, uuid: sessionId.slice(0, -counts.length) + counts };
}

/** The `session_id` that follows the `/clear` whose event has this id. Its first digit is not the session's own. */
export function makeConversationId(uuid: string): string {
  return (parseInt(uuid.charAt(0), 16) ^ 8).toString(16) + uuid.slice(1);
}

export function parseEventSerial(uuid: string): number {
  return parseInt(uuid.slice(-SERIAL_DIGITS), 16);
}
