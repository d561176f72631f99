from billing_fixture import db, customer, invoice, count
from billing import api, invoices, worker

api.remind(db, invoice)
invoices.discard_drafts(db, customer)
db.commit()
try:
    worker.drain(db)
except ValueError:
    pass
assert count("jobs") == 0, "disproved"
