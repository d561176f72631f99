/** Finds the regular expressions in TypeScript source. */
import ts from "npm:typescript@5.9.3";

export interface Pattern {
  line: number;
  source: string;
  flags: string;
}

/** Takes the place of a value that is known only at run time. A digit is valid as text, in a class and as a count. */
const STAND_IN = "9";

/** Every literal and every `RegExp(…)` in a file. */
export function findPatterns(path: string, text: string): Pattern[] {
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const patterns: Pattern[] = [];
  const visit = (node: ts.Node): void => {
    const isCall = (ts.isNewExpression(node) || ts.isCallExpression(node)) && node.expression.getText() === "RegExp";
    if (isCall || ts.isRegularExpressionLiteral(node)) {
      const [source, flags] = isCall ? node.arguments ?? [] : [node];
      patterns.push({
        line: file.getLineAndCharacterOfPosition(node.getStart()).line + 1,
        source: source ? evaluate(source).join() : "",
        flags: isCall ? (flags ? evaluate(flags).join() : "") : node.getText().replace(/^.*\//, ""),
      });
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  return patterns;
}

/** The text of an expression, or of each item of a list, as far as its own file's constants decide it. */
function evaluate(node: ts.Node): string[] {
  if (ts.isStringLiteralLike(node) || ts.isNumericLiteral(node)) return [node.text];
  if (ts.isRegularExpressionLiteral(node)) return [node.text.slice(1, node.text.lastIndexOf("/"))];
  if (ts.isArrayLiteralExpression(node)) return node.elements.flatMap(evaluate);
  if (ts.isParenthesizedExpression(node) || ts.isAsExpression(node)) return evaluate(node.expression);
  if (ts.isPropertyAccessExpression(node) && node.name.text === "source") return evaluate(node.expression);
  if (ts.isTemplateExpression(node)) return [fillTemplate(node, "text")];
  if (ts.isTaggedTemplateExpression(node) && node.tag.getText() === "String.raw") {
    return [fillTemplate(node.template, "rawText")];
  }
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken) {
    return [evaluate(node.left).join() + evaluate(node.right).join()];
  }
  if (ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)) {
    const { name, expression: list } = node.expression;
    if (name.text === "join") return [evaluate(list).join(node.arguments.flatMap(evaluate)[0])];
    if (name.text === "map" && node.arguments[0]?.getText().endsWith("source")) return evaluate(list);
  }
  const value = ts.isIdentifier(node) ? findConstant(node) : undefined;
  return value ? evaluate(value) : [STAND_IN];
}

function fillTemplate(template: ts.TemplateLiteral, form: "text" | "rawText"): string {
  if (!ts.isTemplateExpression(template)) return template[form] ?? "";
  const spans = template.templateSpans.map(({ expression, literal }) => evaluate(expression).join() + literal[form]);
  return template.head[form] + spans.join("");
}

/** What the nearest declaration of a name gives it. */
function findConstant(name: ts.Identifier): ts.Expression | undefined {
  for (let scope: ts.Node | undefined = name.parent; scope; scope = scope.parent) {
    if (ts.isFunctionLike(scope) && scope.parameters.some((one) => one.name.getText() === name.text)) return undefined;
    if (!ts.isBlock(scope) && !ts.isSourceFile(scope)) continue;
    const declarations = scope.statements.filter(ts.isVariableStatement).flatMap((one) =>
      one.declarationList.declarations
    );
    const found = declarations.find((one) => one.name.getText() === name.text);
    if (found) return found.initializer;
  }
  return undefined;
}
