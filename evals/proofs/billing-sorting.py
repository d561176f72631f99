from billing_fixture import db, customer
from billing import api, invoices

invoices.create(db, customer, 5)
assert api.list_invoices(db, {"sort": "cents"})[0]["cents"] == 5, "disproved"
for key in ("sort", "direction"):
    try:
        api.list_invoices(db, {key: "(SELECT 1)"})
    except ValueError:
        continue
    raise AssertionError("disproved")
