import { escapeMarkup } from "../../core/text/plain.ts";

/** Markup that is safe as it stands. */
export class Html {
  constructor(readonly text: string) {}
}

export type Content = Html | string | number | undefined | false | Content[];

/** Escapes every value that is not itself `Html`, and drops the template's own indentation. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(strings.map((piece, i) => piece.replace(/\n\s*/g, "") + render(values[i])).join(""));
}

function render(value: Content): string {
  if (Array.isArray(value)) return value.map(render).join("");
  if (value instanceof Html) return value.text;
  return value === undefined || value === false ? "" : escapeMarkup(String(value));
}
