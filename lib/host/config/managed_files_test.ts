import assert from "node:assert/strict";
import { loadConfig } from "./load.ts";

Deno.test("managed settings and their drop-ins beat --settings, and managed-mcp.json is exclusive", async () => {
  const dir = Deno.realPathSync(Deno.makeTempDirSync());
  try {
    Deno.mkdirSync(`${dir}/managed-settings.d`);
    const write = (name, value) => Deno.writeTextFileSync(`${dir}/${name}`, JSON.stringify(value));
    write("managed-settings.json", { model: "haiku", allowManagedPermissionRulesOnly: true });
    write("managed-settings.d/10-model.json", { model: "sonnet" });
    write("managed-mcp.json", { mcpServers: { ours: { command: "true" } } });
    const { config } = await loadConfig(
      {
        cwd: dir,
        settingSources: [],
        settings: ['{"model":"opus"}'],
        mcpConfigs: ['{"theirs":{"command":"true"}}'],
        strictMcpConfig: false,
        pluginDirs: [],
        allowedTools: ["Bash"],
        disallowedTools: [],
        addDirs: [],
      },
      { HOME: dir, CLAUDE_CODE_MANAGED_SETTINGS_PATH: dir },
      { kind: "run" },
    );
    assert.deepEqual([config.mainModel, config.mcpServers, config.policy.allow], ["sonnet", ["ours"], []]);
  } finally {
    Deno.removeSync(dir, { recursive: true });
  }
});
