import configparser
import json
from pathlib import Path

from . import audit, export, invoices

SETTINGS = configparser.ConfigParser()
SETTINGS.read(Path(__file__).parent.parent / "billing.ini")


def list_invoices(db, query):
    for key, value in query.items():
        if value not in SETTINGS["query"].get(key, "").split():
            raise ValueError(f"unsupported {key}: {value}")
    return invoices._listing(db)


def remind(db, invoice_id):
    db.execute("INSERT INTO jobs (kind, args) VALUES ('reminder', ?)", (json.dumps({"invoice": invoice_id}),))


def audit_sample(db):
    return audit.sample(db, **SETTINGS["audit"])


def ledger(db, out):
    export.write(out, list_invoices(db, {}), SETTINGS["ledger"]["layout"])
