args: [-p, Ask the clock., --allowedTools, mcp__clock, --tools, "", --settings, '{"deputy": {"deferMcpTools": true}}']
