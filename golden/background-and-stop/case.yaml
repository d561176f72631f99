args: [-p, Start two and stop one., --tools, "Agent,TaskStop,ListAgents"]
