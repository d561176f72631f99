import { escapeMarkup } from "../../core/text/plain.ts";
import style from "./style.css" with { type: "text" };

/** A page up to its open `<body>`. It may load nothing and run nothing. */
export function pageStart(title: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>deputy: ${escapeMarkup(title)}</title>
<style>${style}</style>
<body>`;
}
