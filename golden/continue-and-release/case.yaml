args: [-p, Ask the scout., --tools, "Agent,Read,SendMessage,ReleaseAgent"]
later:
  - { args: [tasks, send, $SESSION, "0.1", And the second?], script: second.yaml }
  - { args: [-p, Ask once more., --resume, $SESSION, --tools, "Agent,Read,SendMessage,ReleaseAgent"], script: third.yaml }
  - { args: [tasks, send, $SESSION, "0.1", Anyone there?], script: second.yaml }
