/** `WebFetch(domain:…)` rules. */
import { canonicalHost, isAddress } from "./hosts.ts";
import { matchesWildcard, type Rule } from "./rule.ts";
import type { DomainList } from "./sandbox_policy.ts";
import { rulesWithSpecifier, type Scope } from "./scope.ts";

/** The first rule whose domain is `host` or lies above it. A `*` stands for a label, or a part of one. */
export function findRuleAllowingHost(rules: readonly Rule[], host: string): Rule | undefined {
  return rulesWithSpecifier(rules, ["WebFetch"]).find(({ specifier }) => coversHost(readDomain(specifier), host));
}

/** A deny or ask is read widely: `*.example.com` also covers `example.com`, and a `*` may span labels. */
export function findRuleForbiddingHost(rules: readonly Rule[], host: string): Rule | undefined {
  return rulesWithSpecifier(rules, ["WebFetch"]).find(({ specifier }) => {
    const domain = readDomain(specifier).replace(/^\*\./, "");
    return matchesWildcard(domain, host) || matchesWildcard(`*.${domain}`, host);
  });
}

/** What the host of an allowed call may resolve to: any public address, and those that a rule names outright. */
export function listAddressRules({ allow, deny }: Pick<Scope, "allow" | "deny">): DomainList {
  const listAddresses = (rules: Rule[]): string[] =>
    rulesWithSpecifier(rules, ["WebFetch"]).map(({ specifier }) => readDomain(specifier))
      .filter((domain) => canonicalHost(domain) && isAddress(domain));
  return { allowed: ["*", ...listAddresses(allow)], denied: listAddresses(deny) };
}

function readDomain(specifier: string): string {
  const domain = specifier.slice("domain:".length);
  return canonicalHost(domain) ?? domain.toLowerCase().replace(/\.$/, "");
}

function coversHost(domain: string, host: string): boolean {
  const labels = host.split(".").reverse();
  return domain.split(".").reverse().every((pattern, i) => {
    const label = labels[i];
    return label !== undefined && matchesWildcard(pattern, label);
  });
}
