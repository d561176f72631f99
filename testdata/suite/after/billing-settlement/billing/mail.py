from . import customers, invoices, text


def _send(db, invoice, template):
    row = invoices.get(db, invoice)
    recipient = customers.get(db, row["customer_id"])["email"]
    db.execute("INSERT INTO outbox VALUES (?, ?)", (recipient, template.format(text.money(row["cents"]))))


def receipt(db, invoice):
    _send(db, invoice, "Thank you for your payment of {}.")


def reminder(db, invoice):
    _send(db, invoice, "{} is still due.")
