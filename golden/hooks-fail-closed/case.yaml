args: [-p, Write both files., --permission-mode, acceptEdits, --tools, "Agent,Write"]
