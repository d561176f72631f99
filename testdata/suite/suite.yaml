# The bundled suite. Its cases and labels were written by a model; see README.md.
cases:
  - name: backup-columns
    before: before/backup
    after: after/backup-columns
    message: "Let callers of the catalog read a backup's file count\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
  - name: backup-listing
    before: before/backup
    after: after/backup-listing
    message: "Keep a list of each archive's contents\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
  - name: backup-scoping
    before: before/backup
    after: after/backup-scoping
    message: "Write the archive under a temporary name until it is whole\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
    expect:
      - file: steps/pack.sh
        lines: [2, 2]
        note: "The describe step reads files by name, through FIELDS. Now that it is local, every manifest has an empty file count."
  - name: backup-style
    before: before/backup
    after: after/backup-style
    message: "Follow Perl::Critic in the manifest accessors\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
    expect:
      - file: perl/Manifest.pm
        lines: [17, 17]
        note: "The catalog calls owner in list context. An empty list shifts the pairs and loses held, so a held backup with no owner is offered for deletion."
  - name: billing-credit-notes
    before: before/billing
    after: after/billing-credit-notes
    message: "Count large credit notes as large invoices\n\nSimplify money formatting and initials. Page with a range, and name the migrations folder. Use the standard library for payment terms."
    expect:
      - file: billing/reports.py
        lines: [3, 3]
        note: "The threshold arrives from billing.ini as text. A column's affinity converted it, but an expression has none, so the audit sample is always empty."
  - name: billing-edit-helper
    before: before/billing
    after: after/billing-edit-helper
    message: "Route invoice edits through one helper\n\nSimplify money formatting and initials. Page with a range, and name the migrations folder. Use the standard library for payment terms."
    expect:
      - file: billing/invoices.py
        lines: [22, 22]
        note: "Naming status in every UPDATE fires the settled trigger even when it is unchanged, so editing a paid invoice's memo mails another receipt."
  - name: billing-lookup
    before: before/billing
    after: after/billing-lookup
    message: "Let the customer lookup use its index\n\nSimplify money formatting and initials. Share the delivery of mail. Use the standard library for payment terms."
  - name: billing-settlement
    before: before/billing
    after: after/billing-settlement
    message: "Settle an invoice with a conditional update\n\nSimplify money formatting and initials. Share the delivery of mail. Use the standard library for payment terms."
  - name: meter-ranges
    before: before/meter
    after: after/meter-ranges
    message: "Refuse ranges with a missing or inverted bound\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
    expect:
      - file: src/parse.c
        lines: [7, 7]
        note: "The session is in the middle of its own strtok loop, so every command after a range is dropped in silence."
  - name: meter-selection
    before: before/meter
    after: after/meter-selection
    message: "Refuse a range while the selected channel has no name\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
  - name: orders-about
    before: before/orders
    after: after/orders-about
    message: "Publish the languages and the payment provider with the settings\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
  - name: orders-builtins
    before: before/orders
    after: after/orders-builtins
    message: "Use what the platform now provides\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
    expect:
      - file: src/objects.js
        lines: [2, 2]
        note: "structuredClone ignores Setting.toJSON, which masked keys, so the about action returns the carrier's secret key."
  - name: orders-predicates
    before: before/orders
    after: after/orders-predicates
    message: "Write the request limits as expressions\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
    expect:
      - file: src/limits.js
        lines: [4, 4]
        note: "An empty user yields 0, and the app refuses only a strict false, so a request with no user name is let in."
  - name: orders-routing
    before: before/orders
    after: after/orders-routing
    message: "Look a route up once\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
  - name: toolkit-bits
    before: before/toolkit-bits
    after: after/toolkit-bits
    message: "Compute parity by folding\n\nSimplify the neighbouring helpers."
  - name: toolkit-sensors
    before: before/toolkit-sensors
    after: after/toolkit-sensors
    message: "Sign-extend readings without a branch\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/sensors.py
        lines: [16, 16]
        note: "The reciprocal 1639 / 16384 is exact only up to 2738. From 2739, readings that end in 9 give a volt too many and -1 tenths."
