def at_least(db, cents):
    """Invoices of this size or more. A credit note is an invoice with a negative amount."""
    return db.execute("SELECT * FROM invoices WHERE abs(cents) >= ? ORDER BY id", (cents,)).fetchall()
