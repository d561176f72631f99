import { type Row, rows } from "./row.ts";

/** The keys of `.claude-plugin/plugin.json`. A key with no row is warned about too. */
export const MANIFEST_ROWS: Record<string, Row> = {
  ...rows("honoured", "name agents commands skills hooks mcpServers"),
  ...rows(
    "inert",
    `$schema displayName version description author homepage repository license keywords category tags metadata
    defaultEnabled themes`,
  ),
  ...rows(
    "warned",
    "workflows outputStyles lspServers monitors experimental userConfig channels dependencies settings",
  ),
};

/** The files and folders of a plugin that count without a manifest. */
export const PLUGIN_PLACE_ROWS: Record<string, Row> = {
  ...rows("honoured", "agents commands skills workflows hooks/hooks.json .mcp.json"),
  ...rows("inert", "themes"),
  ...rows("warned", ".lsp.json output-styles monitors bin settings.json"),
};
