args: [-p, Is the discount right?, --json-schema, verdict.json, --require-agent, auditor]
