def at_least(db, cents):
    return db.execute("SELECT * FROM invoices WHERE cents >= ? ORDER BY id", (cents,)).fetchall()
