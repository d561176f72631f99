/** Shows commands and URLs from a configuration, which may spell out a secret that no variable holds. */
import { REDACTED } from "../../core/secrets/redactor.ts";
import { isSecretName } from "../../core/secrets/variables.ts";

const MAX_SHOWN_CHARS = 120;

/** Only the scheme and the host: a webhook's path is its secret. */
export function showUrl(url: string): string {
  const [scheme, ...rest] = url.split("://");
  const address = rest.join("://");
  const [host] = address.slice(address.lastIndexOf("@") + 1).split(/[/?#]/, 1);
  return `${scheme}://${host}`;
}

/** One short line, without what follows a secret's name, as in `--token X`, `API_KEY=X` or `Bearer X`. */
export function showCommand(command: string): string {
  const words = command.trim().split(/\s+/);
  const shown = words.map((word, i) => {
    const [name = "", ...value] = word.split(/[=:]/);
    if (announcesSecret(words[i - 1] ?? "")) return REDACTED;
    if (value.join("") && isSecretName(name)) return `${name}=${REDACTED}`;
    return word.includes("://") ? showUrl(word) : word;
  }).join(" ");
  return shown.length > MAX_SHOWN_CHARS ? `${shown.slice(0, MAX_SHOWN_CHARS).toWellFormed()}…` : shown;
}

function announcesSecret(word: string): boolean {
  if (/^["']?(Bearer|Basic|token|--user)$/i.test(word)) return true;
  return (word.startsWith("-") || word.endsWith(":")) && !word.includes("=") && isSecretName(word);
}
