// Which addresses are not on the public internet. Hosts come in their canonical spelling.

import ipaddr from "npm:ipaddr.js@2.5.0";
import { isAddress } from "../permissions/hosts.ts";

/** The IPv4 ranges that are not the public internet. */
const PRIVATE_IPV4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  // Azure's channel from a machine to its host.
  "168.63.129.16/32",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
];
const NAT64 = "64:ff9b::/96";
const GLOBAL_IPV6 = "2000::/3";
/** 6to4 and Teredo, which lead to an IPv4 address of any kind. */
const TUNNELLED_IPV6 = ["2002::/16", "2001::/32"];

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "[::1]" || isInRange(host, "127.0.0.0/8");
}

/** True for private, loopback, link-local, multicast and reserved addresses. */
export function isPrivate(address: string): boolean {
  const host = embeddedIpv4(address, NAT64) ?? address;
  const isIn = (range: string): boolean => isInRange(host, range);
  return isIn("0.0.0.0/0") ? PRIVATE_IPV4.some(isIn) : !isIn(GLOBAL_IPV6) || TUNNELLED_IPV6.some(isIn);
}

/** False for a name, and for an address of the other IP version. */
function isInRange(host: string, range: string): boolean {
  if (!isAddress(host)) return false;
  const [address, [first, length]] = [parseAddress(host), ipaddr.parseCIDR(range)];
  return address.kind() === first.kind() && address.match(first, length);
}

/** The IPv4 address in the last four bytes of `host`, if that lies in `range`. */
function embeddedIpv4(host: string, range: string): string | undefined {
  return isInRange(host, range) ? parseAddress(host).toByteArray().slice(-4).join(".") : undefined;
}

function parseAddress(host: string): ipaddr.IPv4 | ipaddr.IPv6 {
  return ipaddr.parse(host.replace(/^\[|\]$/g, ""));
}
