from billing_fixture import db, invoice, count
from billing import invoices, worker

invoices.mark_paid(db, invoice)
invoices.mark_paid(db, invoice)
worker.drain(db)
assert count("outbox") == 1, "disproved"
