import io
from billing_fixture import db
from billing import api

out = io.StringIO()
try:
    api.ledger(db, out)
except TypeError:
    pass
assert out.getvalue() == "INV-00001,12.50,DRAFT\r\n", "disproved"
