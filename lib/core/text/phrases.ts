/** Tables of phrases, in which `{name}` stands for a value. The compiler checks each call against the phrase's text. */

/** The names of the placeholders in a text. Braces with a space in them, as in JSON, are no placeholder. */
type Placeholder<Text> = Text extends `${string}{${infer Name}}${infer Rest}`
  ? (Name extends `${string} ${string}` ? never : Name) | Placeholder<Rest>
  : never;

/** The arguments that a phrase takes. One that is joined with `+` cannot be called, as the compiler cannot read it. */
type PhraseArguments<Text> = string extends Text ? [writeThePhraseAsOneLiteral: never]
  : [Placeholder<Text>] extends [never] ? []
  : [values: Readonly<Record<Placeholder<Text>, string | number>>];

/** Gives one phrase of `Table` with its placeholders filled in. */
export type Speaker<Table> = <Key extends keyof Table>(key: Key, ...values: PhraseArguments<Table[Key]>) => string;

/** Makes the function that says the phrases of a table, which must be declared `as const`. */
export function createSpeaker<Table extends Record<keyof Table, string>>(table: Table): Speaker<Table> {
  return (key, ...[values]) => fill(table[key], values);
}

/** For a text that is known only at run time. A placeholder with no value stays as it is. */
export function fill(template: string, values: Readonly<Record<string, string | number>> = {}): string {
  return template.replace(/\{(\w+)\}/g, (whole, name: string) => String(values[name] ?? whole));
}
