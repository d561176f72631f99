args: [-p, Ask the dearest model., --max-budget-usd, "0.01", --tools, Agent]
