/** ripgrep as an installed file, or as gzipped bytes to unpack. */
export type RipgrepSource = { path: string } | { gzipBase64: string };

/** Names the unpacked file. The build replaces this module with one that carries the target's ripgrep. */
export const RIPGREP_ID: string | undefined = undefined;

export async function ripgrepSource(): Promise<RipgrepSource> {
  return { path: (await import("npm:@vscode/ripgrep@1.18.0")).rgPath };
}
