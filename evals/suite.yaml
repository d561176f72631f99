# The bundled suite. Its cases and labels were written by a model; see README.md.
cases:
  - name: backup-columns
    before: before/backup
    after: after/backup-columns
    message: "Let callers of the catalog read a backup's file count\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
  - name: backup-comments
    before: before/backup
    after: after/backup-comments
    message: "Allow comments in manifests\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
    expect:
      - file: perl/Manifest.pm
        lines: [9, 9]
        note: "The loop assigns to the global $_, which Retention's grep has aliased to each folder, so the expired folders all come back undefined."
  - name: backup-fields
    before: before/backup
    after: after/backup-fields
    message: "Write manifest fields with printf and without indirect expansion\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
  - name: backup-listing
    before: before/backup
    after: after/backup-listing
    message: "Keep a list of each archive's contents\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
  - name: backup-loading
    before: before/backup
    after: after/backup-loading
    message: "Name the file that cannot be loaded\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
    expect:
      - file: backup.sh
        lines: [11, 11]
        note: "Sourced inside a function, the configuration's declare makes FIELDS local. It is gone when the steps run, so every manifest is empty."
  - name: backup-ordering
    before: before/backup
    after: after/backup-ordering
    message: "Drop the dependency on Time::Local\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
  - name: backup-paths
    before: before/backup
    after: after/backup-paths
    message: "Work from inside the backup's folder when describing it\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
  - name: backup-progress
    before: before/backup
    after: after/backup-progress
    message: "Say how many bytes were packed\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
    expect:
      - file: lib/numbers.sh
        lines: [2, 2]
        note: "The function shadows the sum program that CHECKSUM names, so manifests no longer hold the archive's checksum."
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
  - name: backup-summary
    before: before/backup
    after: after/backup-summary
    message: "Go on to the other folders when one fails\n\nTidy the output helpers. Loop over the size units. Shorten the report helpers."
    expect:
      - file: backup.sh
        lines: [12, 12]
        note: "On the left of ||, set -e is off in every step, subshell included. A failed tar is followed by a manifest, and the run reports success."
  - name: billing-credit-notes
    before: before/billing
    after: after/billing-credit-notes
    message: "Count large credit notes as large invoices\n\nSimplify money formatting and initials. Page with a range, and name the migrations folder. Use the standard library for payment terms."
    expect:
      - file: billing/reports.py
        lines: [3, 3]
        note: "The threshold arrives from billing.ini as text. A column's affinity converted it, but an expression has none, so the audit sample is always empty."
  - name: billing-draft-removal
    before: before/billing
    after: after/billing-draft-removal
    message: "Discard drafts in one statement\n\nPage with a range, and name the migrations folder. Share the delivery of mail. Use the standard library for payment terms."
  - name: billing-edit-helper
    before: before/billing
    after: after/billing-edit-helper
    message: "Route invoice edits through one helper\n\nSimplify money formatting and initials. Page with a range, and name the migrations folder. Use the standard library for payment terms."
    expect:
      - file: billing/invoices.py
        lines: [22, 22]
        note: "Naming status in every UPDATE fires the settled trigger even when it is unchanged, so editing a paid invoice's memo mails another receipt."
  - name: billing-error-messages
    before: before/billing
    after: after/billing-error-messages
    message: "Say which invoice was asked for, instead of \"list index out of range\"\n\nSimplify money formatting and initials. Page with a range, and name the migrations folder. Use the standard library for payment terms."
    expect:
      - file: billing/invoices.py
        lines: [4, 4]
        note: "The worker drops a job on LookupError, which IndexError was. A reminder for a discarded invoice now blocks the queue for good."
  - name: billing-formatting
    before: before/billing
    after: after/billing-formatting
    message: "Format amounts with Decimal\n\nSimplify money formatting and initials. Share the delivery of mail. Use the standard library for payment terms."
    expect:
      - file: billing/fields.py
        lines: [1, 1]
        note: "The export calls every public name of this module as a column, so the imported Decimal is called with the row and the ledger export raises."
  - name: billing-lookup
    before: before/billing
    after: after/billing-lookup
    message: "Let the customer lookup use its index\n\nSimplify money formatting and initials. Share the delivery of mail. Use the standard library for payment terms."
  - name: billing-settlement
    before: before/billing
    after: after/billing-settlement
    message: "Settle an invoice with a conditional update\n\nSimplify money formatting and initials. Share the delivery of mail. Use the standard library for payment terms."
  - name: billing-sorting
    before: before/billing
    after: after/billing-sorting
    message: "Sort the invoice list on request\n\nSimplify money formatting and initials. Page with a range, and name the migrations folder. Use the standard library for payment terms."
  - name: meter-averages
    before: before/meter
    after: after/meter-averages
    message: "Round the mean to the nearest whole number\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
  - name: meter-error-codes
    before: before/meter
    after: after/meter-error-codes
    message: "Tell the channel errors apart\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
    expect:
      - file: src/commands.c
        lines: [20, 20]
        note: "-ENOENT is -2, which the session reads as BUSY. An unknown channel is retried for ever and later commands never run."
  - name: meter-names
    before: before/meter
    after: after/meter-names
    message: "Keep printf out of the channel code\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
  - name: meter-polarity
    before: before/meter
    after: after/meter-polarity
    message: "Mark samples that were taken with the probe reversed\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
    expect:
      - file: src/meter.h
        lines: [14, 14]
        note: "The log keeps its format number in the upper four bits of the flags byte. A reversed sample reads back as another format, as an ordinary zero with no flags."
  - name: meter-push
    before: before/meter
    after: after/meter-push
    message: "Speed up the sampling path on cores with no divider\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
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
  - name: meter-startup
    before: before/meter
    after: after/meter-startup
    message: "Work out the history's capacity before allocating it\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
  - name: meter-units
    before: before/meter
    after: after/meter-units
    message: "Add a command that sets the selected channel's unit\n\nShorten clamp. Take the divisions out of the checksum and the branches out of hex_digit. Shrink the wire helpers."
    expect:
      - file: src/commands.c
        lines: [33, 33]
        note: "The table is searched by bisection in upper case, where '_' sorts after 'U'. With set_unit before setup, setup can no longer be found."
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
  - name: orders-history
    before: before/orders
    after: after/orders-history
    message: "Copy the order history less often\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
  - name: orders-predicates
    before: before/orders
    after: after/orders-predicates
    message: "Write the request limits as expressions\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
    expect:
      - file: src/limits.js
        lines: [4, 4]
        note: "An empty user yields 0, and the app refuses only a strict false, so a request with no user name is let in."
  - name: orders-preferences
    before: before/orders
    after: after/orders-preferences
    message: "Keep sibling preferences when a nested one changes\n\nPut the weight bands in a table. Tidy the delivery loops."
  - name: orders-routing
    before: before/orders
    after: after/orders-routing
    message: "Look a route up once\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
  - name: orders-throttle
    before: before/orders
    after: after/orders-throttle
    message: "Admit at most 600 requests a minute in each process\n\nRequests that the other checks refuse do not count against it.\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
    expect:
      - file: src/checks.js
        lines: [6, 6]
        note: "A module namespace lists its exports in alphabetical order, so rate runs first and anonymous requests use up everyone's allowance."
  - name: orders-validation
    before: before/orders
    after: after/orders-validation
    message: "Validate an order before building it\n\nShorten the address and parcel code helpers. Put the weight bands in a table. Tidy the delivery loops."
    expect:
      - file: src/order.js
        lines: [7, 7]
        note: "Stored idempotency digests hash the order's JSON, key order included. A retry of an order placed before the upgrade now gets 409."
  - name: toolkit-bits
    before: before/toolkit-bits
    after: after/toolkit-bits
    message: "Compute parity by folding\n\nSimplify the neighbouring helpers."
  - name: toolkit-bookings
    before: before/toolkit-bookings
    after: after/toolkit-bookings
    message: "Measure an overlap with min and max\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/bookings.py
        lines: [42, 42]
        note: "When b runs past midnight into a, the gap from b to a is negative and the clash is missed."
  - name: toolkit-checksums
    before: before/toolkit-checksums
    after: after/toolkit-checksums
    message: "Sum EAN digits by slices\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/checksums.py
        lines: [19, 19]
        note: "One fold can itself carry, and that carry is dropped, so some packets get a checksum that is off by one."
  - name: toolkit-dates
    before: before/toolkit-dates
    after: after/toolkit-dates
    message: "Find the quarter without branching\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/dates.py
        lines: [29, 29]
        note: "The late-moon correction needs golden < 11. With 18 it is lost in years such as 2049, whose Easter comes a week late."
  - name: toolkit-imports
    before: before/toolkit-imports
    after: after/toolkit-imports
    message: "Detect the delimiter in one pass\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/imports.py
        lines: [31, 31]
        note: "After a doubled quote the table goes to state 0 and not back to the quoted state 1, so a later comma in that cell splits it."
  - name: toolkit-layout
    before: before/toolkit-layout
    after: after/toolkit-layout
    message: "Centre items with a shift\n\nSimplify the neighbouring helpers."
  - name: toolkit-money
    before: before/toolkit-money
    after: after/toolkit-money
    message: "Split an amount without a loop\n\nSimplify the neighbouring helpers."
  - name: toolkit-names
    before: before/toolkit-names
    after: after/toolkit-names
    message: "Build initials with one expression\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/names.py
        lines: [20, 20]
        note: "The second string has one n too few and one o too many, so n with a caron folds to o and stored keys of names that hold it no longer match."
  - name: toolkit-network
    before: before/toolkit-network
    after: after/toolkit-network
    message: "Count usable addresses in one expression\n\nSimplify the neighbouring helpers."
  - name: toolkit-paging
    before: before/toolkit-paging
    after: after/toolkit-paging
    message: "Compute the last page directly\n\nSimplify the neighbouring helpers."
  - name: toolkit-patterns
    before: before/toolkit-patterns
    after: after/toolkit-patterns
    message: "Check slugs with one expression\n\nSimplify the neighbouring helpers."
  - name: toolkit-releases
    before: before/toolkit-releases
    after: after/toolkit-releases
    message: "Trim trailing zeros from versions without a loop\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/releases.py
        lines: [28, 28]
        note: "Ticket 4817 has two rows in backports.csv. The dictionary keeps only the last, so its fix is left out of release 3.2."
  - name: toolkit-rota
    before: before/toolkit-rota
    after: after/toolkit-rota
    message: "Count weekdays without a loop\n\nSimplify the neighbouring helpers."
  - name: toolkit-sensors
    before: before/toolkit-sensors
    after: after/toolkit-sensors
    message: "Sign-extend readings without a branch\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/sensors.py
        lines: [16, 16]
        note: "The reciprocal 1639 / 16384 is exact only up to 2738. From 2739, readings that end in 9 give a volt too many and -1 tenths."
  - name: toolkit-shipping
    before: before/toolkit-shipping
    after: after/toolkit-shipping
    message: "Count cartons with one division\n\nSimplify the neighbouring helpers."
    expect:
      - file: toolkit/shipping.py
        lines: [21, 21]
        note: "Letter values skip 11, 22 and 33. The formula skips 22 one letter late, so L counts as 22 instead of 23 and its containers get wrong check digits."
  - name: toolkit-stats
    before: before/toolkit-stats
    after: after/toolkit-stats
    message: "Take the median without a branch\n\nSimplify the neighbouring helpers."
  - name: tables-despike
    before: before/tables-despike
    after: after/tables-despike
    message: "Model the despiking filter as the FPGA will run it"
    expect:
      - file: despike.py
        lines: [1, 4]
        note: "The network lacks one exchange, so [1, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0] gives a wrong result."
  - name: tables-lanes
    before: before/tables-lanes
    after: after/tables-lanes
    message: "Order the lanes with a fixed sequence of exchanges"
  - name: tables-quartiles
    before: before/tables-quartiles
    after: after/tables-quartiles
    message: "Take the quartiles in a fixed number of steps"
  - name: tables-scores
    before: before/tables-scores
    after: after/tables-scores
    message: "Sort the marks as the scoreboard controller does"
    expect:
      - file: marks.py
        lines: [1, 4]
        note: "The network lacks one exchange, so [1, 1, 0, 1, 0, 1, 1, 0, 1] gives a wrong result."
  - name: tables-keywords
    before: before/tables-keywords
    after: after/tables-keywords
    message: "Find a keyword with a perfect hash"
    expect:
      - file: keywords.py
        lines: [7, 16]
        note: "delete and between share a slot, so delete is no longer recognised."
  - name: tables-headers
    before: before/tables-headers
    after: after/tables-headers
    message: "Find a known header with a perfect hash"
  - name: tables-functions
    before: before/tables-functions
    after: after/tables-functions
    message: "Find a built-in function with a perfect hash"
    expect:
      - file: functions.py
        lines: [14, 23]
        note: "index and islogical share a slot, so index is no longer recognised."
  - name: tables-elements
    before: before/tables-elements
    after: after/tables-elements
    message: "Find an element with a perfect hash"
