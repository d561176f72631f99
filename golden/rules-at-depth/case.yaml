args: [-p, Make the tests pass., --permission-mode, acceptEdits, --tools, "Agent,Read,Grep,Write,Bash"]
