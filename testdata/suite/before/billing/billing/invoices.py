def get(db, invoice_id):
    return db.execute("SELECT * FROM invoices WHERE id = ?", (invoice_id,)).fetchall()[0]


def create(db, customer_id, cents):
    return db.execute("INSERT INTO invoices (customer_id, cents) VALUES (?, ?)", (customer_id, cents)).lastrowid


def set_memo(db, invoice_id, memo):
    get(db, invoice_id)
    db.execute("UPDATE invoices SET memo = ? WHERE id = ?", (memo.strip(), invoice_id))


def mark_paid(db, invoice_id):
    if get(db, invoice_id)["status"] != "paid":
        db.execute("UPDATE invoices SET status = 'paid' WHERE id = ?", (invoice_id,))


def discard_drafts(db, customer_id):
    drafts = db.execute("SELECT id FROM invoices WHERE customer_id = ? AND status = 'draft'", (customer_id,))
    for draft in drafts.fetchall():
        db.execute("DELETE FROM lines WHERE invoice_id = ?", (draft["id"],))
        db.execute("DELETE FROM invoices WHERE id = ?", (draft["id"],))


def _listing(db):
    return db.execute("SELECT * FROM invoices ORDER BY id").fetchall()
