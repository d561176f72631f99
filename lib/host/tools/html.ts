import { htmlToMarkdown } from "npm:@mdream/js@1.7.2";

/** Scripts, styles and the bytes of inline images are left out. Links are made absolute against `url`. */
export function convertToMarkdown(html: string, url: URL): string {
  return htmlToMarkdown(html, { origin: url.href }).replace(/\]\(data:[^\s)]*/g, "](");
}
