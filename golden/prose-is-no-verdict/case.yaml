args: [-p, Approve?, --json-schema, '{"type": "object"}', --tools, ""]
