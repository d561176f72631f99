from billing_fixture import db, customer
from billing import api, invoices

large = invoices.create(db, customer, 250000)
invoices.mark_paid(db, large)
assert api.audit_sample(db) == [large], "disproved"
