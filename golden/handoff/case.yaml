args: [-p, Store the plan., --tools, "handoff_put,handoff_get"]
later:
  - { args: [-p, Read the plan., --resume, $SESSION, --tools, "handoff_put,handoff_get"], script: second.yaml }
