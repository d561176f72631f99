// Hosts are compared in one spelling, the URL standard's: lower case, punycode, dotted IPv4 and bracketed IPv6.

/** First address and prefix length of the IPv4 ranges that are not the public internet. */
const PRIVATE_IPV4: [string, number][] = [
  ["0.0.0.0", 8],
  ["10.0.0.0", 8],
  ["100.64.0.0", 10],
  ["127.0.0.0", 8],
  // Azure's channel from a machine to its host.
  ["168.63.129.16", 32],
  ["169.254.0.0", 16],
  ["172.16.0.0", 12],
  ["192.0.0.0", 24],
  ["192.168.0.0", 16],
  ["198.18.0.0", 15],
  ["224.0.0.0", 3],
];
const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;
const IPV4_AS_IPV6 = /^\[::ffff:(\w+):(\w+)\]$/;
const NAT64 = /^\[64:ff9b::(\w+):(\w+)\]$/;
const GLOBAL_IPV6 = /^\[[23]\w{3}:/;
/** 6to4 and Teredo, which lead to an IPv4 address of any kind. */
const TUNNELLED_IPV6 = /^\[(2002:|2001:0?:)/;

/** The one spelling of a name or address, or nothing if it is neither. */
export function canonicalHost(text: string): string | undefined {
  const bracketed = text.includes(":") && !text.startsWith("[") ? `[${text}]` : text;
  if (!/^(\[[\da-f:.]+\]|[^\s/\\?#@:%*]+)$/i.test(bracketed) || !URL.canParse(`http://${bracketed}`)) return undefined;
  const host = new URL(`http://${bracketed}`).hostname.replace(/\.$/, "");
  if (!/^(\[.*\]|[\w-]+(\.[\w-]+)*)$/.test(host)) return undefined;
  return embeddedIpv4(host, IPV4_AS_IPV6) ?? host;
}

export function isAddress(host: string): boolean {
  return host.startsWith("[") || IPV4.test(host);
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "[::1]" || (IPV4.test(host) && host.startsWith("127."));
}

/** True for private, loopback, link-local, multicast and reserved addresses. */
export function isPrivate(address: string): boolean {
  const ipv4 = IPV4.test(address) ? address : embeddedIpv4(address, NAT64);
  if (!ipv4) return !GLOBAL_IPV6.test(address) || TUNNELLED_IPV6.test(address);
  return PRIVATE_IPV4.some(([first, length]) => prefix(ipv4, length) === prefix(first, length));
}

function prefix(ipv4: string, length: number): number {
  return ipv4.split(".").reduce((sum, part) => sum * 256 + Number(part), 0) >>> (32 - length);
}

function embeddedIpv4(host: string, pattern: RegExp): string | undefined {
  const groups = pattern.exec(host)?.slice(1).map((group) => parseInt(group, 16));
  return groups?.flatMap((group) => [group >> 8, group & 0xff]).join(".");
}
