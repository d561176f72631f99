// Hosts are compared in one spelling, the URL standard's: lower case, punycode, dotted IPv4 and bracketed IPv6.

/** The one spelling of a name or address, or nothing if it is neither. An IPv4 address written as IPv6 is IPv4. */
export function canonicalHost(text: string): string | undefined {
  const bracketed = text.includes(":") && !text.startsWith("[") ? `[${text}]` : text;
  if (!/^(\[[\da-f:.]+\]|[^\s/\\?#@:%*]+)$/i.test(bracketed) || !URL.canParse(`http://${bracketed}`)) return undefined;
  const host = new URL(`http://${bracketed}`).hostname.replace(/\.$/, "");
  if (!/^(\[.*\]|[\w-]+(\.[\w-]+)*)$/.test(host)) return undefined;
  const [, high, low] = /^\[::ffff:(\w+):(\w+)\]$/.exec(host) ?? [];
  return high && low ? canonicalHost(`0x${high}${low.padStart(4, "0")}`) : host;
}

/** `host` is in its canonical spelling. */
export function isAddress(host: string): boolean {
  return host.startsWith("[") || /^\d+\.\d+\.\d+\.\d+$/.test(host);
}
