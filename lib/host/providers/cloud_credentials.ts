/** What Bedrock and Vertex share: a credential is fetched before a request, and fetching it can fail or hang. */
import { getErrorMessage } from "../../core/bad_input.ts";
import type { ModelFailure } from "../../core/models/provider.ts";
import { isRetryableStatus } from "../../core/models/script.ts";
import { connectionFailure } from "./failures.ts";
import { raceAbort, timeLimit } from "../abort.ts";
import { asFields } from "../../core/data.ts";

const MAX_MESSAGE_CHARS = 500;
const MAX_WAIT_MS = 60_000;
/** The libraries report a token service that is out of reach in the words of whichever HTTP client they used. */
const UNREACHABLE =
  /cannot connect|connection closed|fetch failed|error sending request|timed? ?out|ECONN|ENOTFOUND|EAI_AGAIN|socket hang up/i;

class NoCredentials extends Error {}

/** Waits for `credentials`, but not past a cancellation, which neither cloud's library can be told about. */
export function waitForCredentials<T>(cloud: string, credentials: Promise<T>, signal?: AbortSignal): Promise<T> {
  return raceAbort(credentials, timeLimit(MAX_WAIT_MS, signal), () => {
    throw signal?.aborted ? signal.reason : new Error("the search timed out");
  }).catch((cause) => Promise.reject(new NoCredentials(`cannot get ${cloud} credentials`, { cause })));
}

/** Missing or refused credentials are final. A token service that is down is tried again. */
export function credentialsFailure(error: unknown): ModelFailure | undefined {
  if (!(error instanceof NoCredentials)) return undefined;
  const { cause } = error;
  const details = asFields(cause);
  const status = details.status ?? asFields(details.$metadata).httpStatusCode;
  const said = getErrorMessage(cause).replace(/\s+/g, " ").slice(0, MAX_MESSAGE_CHARS);
  if (status === undefined && UNREACHABLE.test(said)) {
    const failure = connectionFailure(cause);
    return { ...failure, message: `${error.message}: ${failure.message}` };
  }
  // AWS's token service gives these two passing faults the status 400.
  const mayPass = /^(Throttling|IDPCommunicationError)/.test(String(details.name));
  return {
    message: `${error.message}: ${said}`,
    retryable: mayPass || (!!status && isRetryableStatus(Number(status))),
  };
}
