args: [workflow, audit, --args, '["a.js", "b.js"]', --tools, Read]
