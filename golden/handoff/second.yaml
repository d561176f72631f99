# Scripted model turns.
main:
  - tools:
      - handoff_get: { id: "handoff://e99b30be8064e2313cc6" }
      - handoff_get: { id: "handoff://0" }
  - Read.
