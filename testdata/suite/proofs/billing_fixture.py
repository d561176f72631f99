"""A database with one customer and one draft invoice."""
from billing import customers, invoices
from billing.db import connect

db = connect(":memory:")
customer = customers.add(db, "Buyer@example.com", "Buyer")
invoice = invoices.create(db, customer, 1250)


def count(table):
    return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
