from . import customers, invoices, text


def receipt(db, invoice):
    row = invoices.get(db, invoice)
    customer = customers.get(db, row["customer_id"])
    body = f"Thank you for your payment of {text.money(row['cents'])}."
    db.execute("INSERT INTO outbox VALUES (?, ?)", (customer["email"], body))


def reminder(db, invoice):
    row = invoices.get(db, invoice)
    customer = customers.get(db, row["customer_id"])
    body = f"{text.money(row['cents'])} is still due."
    db.execute("INSERT INTO outbox VALUES (?, ?)", (customer["email"], body))
