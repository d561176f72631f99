args: [-p, Use both., --tools, "Agent,SendMessage"]
