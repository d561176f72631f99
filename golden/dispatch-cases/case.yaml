args: [-p, Try each kind of type., --plugin-dir, kit, --tools, "Agent,Read"]
