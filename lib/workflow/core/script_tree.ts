/** The syntax tree of a workflow script. */
import { type AnyNode, type Options, parse, type Program, type Token } from "npm:acorn@8.19.2";

export type { AnyNode, Program, Token };

/** A script is the body of a strict async function. Imports and exports parse, so that they can be refused by name. */
const GRAMMAR: Options = {
  ecmaVersion: 2025,
  sourceType: "script",
  strict: true,
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  allowImportExportEverywhere: true,
  locations: true,
};

/** Throws a `SyntaxError` with a `loc`. The script's tokens are added to `tokens`. */
export function parseTree(source: string, tokens?: Token[]): Program {
  return parse(source, { ...GRAMMAR, onToken: tokens });
}

function isNode(value: unknown): value is AnyNode {
  return typeof value === "object" && value !== null && "type" in value && "start" in value;
}

/** Every node of the tree, each before those inside it. */
export function listNodes(root: AnyNode): AnyNode[] {
  const nodes = [root];
  for (const node of nodes) {
    for (const value of Object.values(node).flat()) if (isNode(value)) nodes.push(value);
  }
  return nodes;
}
