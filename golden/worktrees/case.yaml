args: [-p, Work apart., --permission-mode, acceptEdits, --tools, "Agent,Read,Write"]
git: true
