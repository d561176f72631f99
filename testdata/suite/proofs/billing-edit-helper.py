from billing_fixture import db, invoice, count
from billing import invoices

invoices.mark_paid(db, invoice)
invoices.set_memo(db, invoice, "by cheque")
assert count("jobs") == 1, "disproved"
