/** Which variables hold a secret, judged by the words of their names. */
import { OTLP_HEADER_VARIABLES, readPairs } from "./otlp_headers.ts";

export type Variable = readonly [name: string, value: string];

/** These count at the end of a word too, as in `PGPASSWORD` and `APIKEY`. */
const SECRET_ENDING = /(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|(?:API|ACCESS|SECRET|PRIVATE|AUTH)KEY)$/;
/** These count only as whole words, which leaves out `BYPASS`, `PATH` and `MONKEY`. */
const SECRET_WORDS = new Set(
  "KEY KEYS TOKENS PASSWORDS PASS PWD PW PAT JWT DSN AUTH AUTHORIZATION CREDENTIAL CREDENTIALS SECRETS COOKIE PGPASS SSHPASS"
    .split(" "),
);
/** A name that ends in one of these tells where a secret is or how it is used, as `TOKEN_FILE` does. */
const ABOUT_A_SECRET = new Set(
  ("FILE PATH DIR SOCK URL URI ENDPOINT HOST DOMAIN NAME USER USERNAME TYPE MODE METHOD PROVIDER HELPER COMMAND " +
    "REGION VERSION LENGTH TTL MS OVERRIDE").split(" "),
);

/** `npm_config__authToken` has the words NPM, CONFIG, AUTH and TOKEN. */
function splitName(name: string): string[] {
  return name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toUpperCase().split(/[^A-Z]/).filter(Boolean);
}

function hasSecretWord(words: readonly string[]): boolean {
  return words.some((word) => SECRET_WORDS.has(word) || SECRET_ENDING.test(word));
}

export function isSecretName(name: string): boolean {
  if (name === "PWD" || /^GIT_CONFIG_KEY_|MAX_\w{0,30}TOKENS$/.test(name)) return false;
  const words = splitName(name);
  // Whoever has a webhook's URL can post to it.
  if (words.includes("WEBHOOK")) return true;
  return hasSecretWord(words) && !ABOUT_A_SECRET.has(words.at(-1) ?? "");
}

/** Whether a leak of the value is worth blocking a change. A bare `KEY` often names a project or a cache. */
export function isCredentialName(name: string): boolean {
  return isSecretName(name) && /TOKEN|SECRET|PASSWORD|API_KEY/i.test(name);
}

/** Whether the value is the path of a file of credentials, as that of `GOOGLE_APPLICATION_CREDENTIALS` is. */
export function namesCredentialFile(name: string): boolean {
  if (/^(?:KUBECONFIG|NETRC|PGPASSFILE|GOOGLE_GHA_CREDS_PATH|NPM_CONFIG_USERCONFIG)$/i.test(name)) return true;
  const words = splitName(name);
  return hasSecretWord(words) && /^(?:FILE|PATH|CREDENTIALS|OVERRIDE)$/.test(words.at(-1) ?? "");
}

/** A user's name is seldom this long, and a token that stands in its place seldom shorter. */
const MIN_TOKEN_CHARS = 16;

/** What a connection string or a URL gives by name, as in `?password=…` or `;Pwd=…`, and a token given as a URL's user. */
export function findEmbeddedSecrets([, value]: Variable): Variable[] {
  const parameters = value.split(/[?&;]/).slice(1).flatMap((pair): Variable[] => {
    const [name = "", ...rest] = pair.split("=");
    return /^[\w-]+$/.test(name) && (isSecretName(name) || /^(?:pwd|sig)$/i.test(name)) ? [[name, rest.join("=")]] : [];
  });
  const [, user = ""] = /^https?:\/\/([\w-]+)(?::x-oauth-basic)?@/.exec(value) ?? [];
  return user.length >= MIN_TOKEN_CHARS ? [...parameters, ["user", user]] : parameters;
}

/** The password of each URL in a variable. A proxy's URL may lack its scheme. */
export function findUrlPasswords([name, value]: Variable): string[] {
  const [first = "", ...afterSchemes] = value.split("://");
  const isBareProxy = /_PROXY$/i.test(name) && !afterSchemes.length;
  return (isBareProxy ? [first] : afterSchemes).flatMap((rest) => {
    const [url = ""] = rest.split(/\s/, 1);
    const [authority = ""] = url.split("/", 1);
    // People leave an @ or a / in a password unescaped. What begins with a number and a / is a port and a path.
    const at = authority.includes("@") ? authority.lastIndexOf("@") : url.indexOf("@");
    const colon = authority.indexOf(":");
    const password = colon >= 0 && colon < at ? url.slice(colon + 1, at) : "";
    return password && !/^\d+\//.test(password) ? [password] : [];
  });
}

/** A shorter value under a plain name, such as `dataset=production`, is a word that ordinary text has too. */
const MIN_UNNAMED_SECRET_CHARS = 16;

function isSecretHeader(name: string): boolean {
  return /auth|token|secret|key|cookie|passw|credential|signature/i.test(name);
}

function withoutScheme(value: string): string {
  return value.trim().replace(/^(?:Bearer|Basic) /i, "");
}

/** The credential in a header whose name says that it has one. */
export function findNamedHeaderSecret([name, value]: Variable): string[] {
  return isSecretHeader(name) ? [withoutScheme(value)] : [];
}

/** Some services take their key in a header whose name gives no sign of it. */
export function findHeaderSecret([name, value]: Variable = ["", ""]): string[] {
  return isSecretHeader(name) || value.length >= MIN_UNNAMED_SECRET_CHARS ? [withoutScheme(value)] : [];
}

/** The credentials in a variable that lists HTTP headers. */
export function findHeaderSecrets([name, value]: Variable): string[] {
  if (OTLP_HEADER_VARIABLES.includes(name)) return [value, ...readPairs(value).flatMap(findHeaderSecret)];
  if (name !== "ANTHROPIC_CUSTOM_HEADERS") return [];
  return value.split("\n").flatMap((line) => {
    const [header = "", ...rest] = line.split(":");
    return findNamedHeaderSecret([header, rest.join(":")]);
  });
}

export function holdsSecret(variable: Variable): boolean {
  return isSecretName(variable[0]) ||
    findUrlPasswords(variable).length + findEmbeddedSecrets(variable).length + findHeaderSecrets(variable).length > 0;
}
