from billing_fixture import db, customer, invoice, count
from billing import invoices

db.execute("INSERT INTO lines VALUES (?, 'Hosting')", (invoice,))
invoices.discard_drafts(db, customer)
assert count("lines") == count("invoices") == 0, "disproved"
