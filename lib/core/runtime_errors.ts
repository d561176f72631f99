/** Says in plain words what the runtime reports in the terms of its own libraries. */

const MAX_CAUSES = 5;
const FROM_FETCH = /^(fetch failed|error sending request|error reading a body|request or response body error)/;
const CERTIFICATE = /certificate|UnknownIssuer/i;

const ADDRESS = "check the address";
const AGAIN = "try again, or check the server's log";

/** What the runtime says, what that means, and what to do. The first row that matches counts. */
const CAUSES: [said: RegExp, cause: string, fix: string][] = [
  [
    /certificate.{0,9}(expired|NotValidYet|not valid yet)/i,
    "its certificate is out of date",
    "renew it, or set the clock",
  ],
  [/NotValidForName|not valid for name/i, "its certificate is for another name", ADDRESS],
  [
    /CaUsedAsEndEntity/,
    "its certificate is an authority's, not a server's",
    "give it one that the authority signed, and name the authority's PEM file in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE",
  ],
  [
    CERTIFICATE,
    "its certificate is not trusted",
    "to trust a private authority, name its PEM file in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE",
  ],
  [/proxy authentication/i, "the proxy wants a login", "put the user and the password in the proxy's URL"],
  [/tunnel/i, "the proxy did not let the connection through", "check that it allows this host"],
  [/proxy|socks/i, "the proxy could not be used", "check that it is running"],
  [/dns error|lookup address|ENOTFOUND|EAI_AGAIN/i, "the host's name was not found", ADDRESS],
  [/connection refused|ECONNREFUSED/i, "the connection was refused", `${ADDRESS}, and that the server is running`],
  [/unreachable|no route/i, "the network has no route to it", `${ADDRESS} and the network`],
  [/timed? ?out/i, "the connection timed out", `${ADDRESS} and the firewall`],
  [
    /corrupt message|InvalidContentType/i,
    "it does not speak HTTPS",
    "check the port, and whether the URL needs http://",
  ],
  [/invalid HTTP|parsed/i, "its answer is not HTTP", "check the port, and whether the URL needs https://"],
  [/fatal alert|incompatible/i, "it refused the TLS handshake", "check that it offers TLS 1.2 or later"],
  [
    /closed|reset|\beof\b|end of file|broken pipe|body|hang up/i,
    "the connection closed before the answer was complete",
    AGAIN,
  ],
];

/** A request that got no whole response. It is a `TypeError`, since that is how clients know a failure of `fetch`. */
export class ConnectionError extends TypeError {
  /** Whether no retry can help. */
  readonly isFinal: boolean;

  /** `error` is what `fetch` threw. `proxyVariable` names the proxy that the request may have gone through. */
  constructor(error: unknown, proxyVariable?: string) {
    const chain = listCauses(error).map((at) => at instanceof Error ? at.message : String(at));
    // Only the host is shown, because the rest of a URL may hold a credential.
    const host = /https?:\/\/(?:[^\s/@]*@)?([^\s/?#)]+)/.exec(chain.join(" "))?.[1];
    const said = chain.join(": ").replace(/https?:\/\/\S+/g, "");
    const [, cause, fix] = CAUSES.find(([pattern]) => pattern.test(said)) ?? [];
    const mayBeProxy = proxyVariable && !cause?.includes("proxy");
    const advice = [fix, mayBeProxy && `${proxyVariable} is set, so the fault may be the proxy's`].filter(Boolean);
    const what = cause ?? dropErrorNumber(said.split(": ").at(-1) ?? said);
    super([`${host ? `cannot connect to ${host}: ` : cause ? "" : "cannot connect: "}${what}`, ...advice].join("; "));
    this.isFinal = CERTIFICATE.test(said);
  }
}

/** Whether `fetch` threw it because the network failed, and not because it was stopped or misused. */
export function isFetchFailure(error: unknown): boolean {
  return error instanceof Error && FROM_FETCH.test(error.message);
}

/** The message of any error, reworded if the runtime wrote it. */
export function describeRuntimeError(error: Error): string {
  if (isFetchFailure(error)) return new ConnectionError(error).message;
  if (error instanceof SyntaxError) {
    const [, pattern, why] = /^Invalid regular expression: (\/.*\/)\w*: ([^:]+)$/s.exec(error.message) ?? [];
    if (why) return `${pattern} is not a regular expression (${why.toLowerCase()})`;
    if (/\b(in|after|of|valid) JSON\b/.test(error.message)) return "the data that arrived is not valid JSON";
  }
  const program = /^Failed to spawn ('.*'): entity not found$/.exec(error.message)?.[1];
  return program ? `the program ${program} was not found; install it, or check PATH` : dropErrorNumber(error.message);
}

/** Turns `Is a directory (os error 21): readfile '/a'` into `Is a directory: '/a'`. */
function dropErrorNumber(message: string): string {
  return message.replace(/ \(os error \d+\)(?:(:) \w+(?= '))?/g, "$1");
}

/** The error, and then its causes. */
export function listCauses(error: unknown): unknown[] {
  const causes: unknown[] = [];
  for (let at = error; at && causes.length < MAX_CAUSES; at = at instanceof Error && at.cause) causes.push(at);
  return causes;
}
