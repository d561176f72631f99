/** Writes lib/journal/stored_shapes.json from the type `Stored`. Run it when a type that a journal holds has changed. */
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "npm:typescript@5.9.3";
import type { Compound, Shape } from "../lib/journal/shapes.ts";

const SOURCE = resolve(import.meta.dirname ?? "", "stored_types.ts");
export const SHAPES_FILE: string = resolve(SOURCE, "../../lib/journal/stored_shapes.json");
const VALIBOT = "npm:valibot@1.6.0";
const TAGS = ["type", "kind"];
const { TypeFlags, SymbolFlags } = ts;

export function generateShapes(): Compound[] {
  const options = { strict: true, noEmit: true, allowImportingTsExtensions: true, target: ts.ScriptTarget.ESNext };
  const program = ts.createProgram([SOURCE], {
    ...options,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    types: [],
    // Some stored types are inferred from its schemas.
    paths: { [VALIBOT]: [fileURLToPath(import.meta.resolve(VALIBOT)).replace(/\.mjs$/, ".d.mts")] },
  });
  const checker = program.getTypeChecker();
  const root = program.getSourceFile(SOURCE)?.statements.filter(ts.isInterfaceDeclaration)
    .find(({ name }) => name.text === "Stored");
  if (!root) throw new Error(`${SOURCE} has no interface Stored`);
  const table: Compound[] = [];
  const places = new Map<ts.Type, number>();

  const toShape = (type: ts.Type): Shape => {
    const members = listMembers(type);
    const [only = type] = members;
    if (members.length === 1 && only !== type) return toShape(only);
    const primitives = new Set(members.map(toPrimitive));
    const [primitive] = primitives;
    if (primitives.size <= 1 && (primitive || !members.length)) return primitive ?? "unknown";
    let place = places.get(type);
    if (place === undefined) {
      places.set(type, place = table.push({}) - 1);
      table[place] = members.length > 1 ? describeUnion(members) : describeObject(type);
    }
    return place;
  };

  const describeUnion = (members: ts.Type[]): Compound => {
    for (const tag of TAGS) {
      const tagged = members.map((member) => {
        const property = member.getProperty(tag);
        const isAlwaysThere = property && !(property.flags & SymbolFlags.Optional);
        return { member, names: isAlwaysThere ? listMembers(checker.getTypeOfSymbol(property)) : [] };
      });
      if (!tagged.every(({ names }) => names.length && names.every((name) => toPrimitive(name) === "string"))) continue;
      const cases = tagged.flatMap(({ member, names }) =>
        names.flatMap((name) => name.isStringLiteral() ? [[name.value, toShape(member)] as const] : [])
      );
      if (new Map(cases).size === cases.length) return { tag, cases: Object.fromEntries(cases) };
    }
    return { anyOf: [...new Set(members.map(toShape))] };
  };

  const describeObject = (type: ts.Type): Compound => {
    const item = type.getNumberIndexType();
    const properties = type.getProperties().map((symbol) => {
      const inner = checker.getTypeOfSymbol(symbol);
      // JSON leaves out a key whose value is undefined.
      const isOptional = (inner.isUnion() ? inner.types : [inner]).some(({ flags }) => flags & TypeFlags.Undefined);
      return { name: symbol.name, inner, isOptional };
    });
    if (checker.isTupleType(type)) {
      return {
        tuple: properties.filter(({ name, isOptional }) => /^\d+$/.test(name) && !isOptional).map(({ inner }) =>
          toShape(inner)
        ),
      };
    }
    if (item && checker.isArrayType(type)) return { items: toShape(item) };
    const toTable = (wanted: boolean): Record<string, Shape> | undefined => {
      const chosen = properties.filter(({ isOptional }) => isOptional === wanted);
      return chosen.length ? Object.fromEntries(chosen.map(({ name, inner }) => [name, toShape(inner)])) : undefined;
    };
    const other = type.getStringIndexType();
    const others = other && toShape(other);
    return { required: toTable(false), optional: toTable(true), others: others === "unknown" ? undefined : others };
  };

  toShape(checker.getTypeAtLocation(root));
  return table;
}

/** A union's members without `undefined`, or else the type itself. */
function listMembers(type: ts.Type): ts.Type[] {
  return (type.isUnion() ? type.types : [type]).filter(({ flags }) =>
    !(flags & (TypeFlags.Undefined | TypeFlags.Never))
  );
}

/** A literal counts as its primitive, so that a value which a later release adds is not taken for damage. */
function toPrimitive({ flags }: ts.Type): Exclude<Shape, number> | undefined {
  if (flags & (TypeFlags.Any | TypeFlags.Unknown)) return "unknown";
  if (flags & TypeFlags.StringLike) return "string";
  if (flags & TypeFlags.NumberLike) return "number";
  if (flags & TypeFlags.BooleanLike) return "boolean";
  return flags & TypeFlags.Null ? "null" : undefined;
}

if (import.meta.main) {
  Deno.writeTextFileSync(SHAPES_FILE, JSON.stringify(generateShapes()));
  new Deno.Command(Deno.execPath(), { args: ["fmt", SHAPES_FILE] }).outputSync();
}
