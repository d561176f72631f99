def get(db, invoice_id):
    return db.execute("SELECT * FROM invoices WHERE id = ?", (invoice_id,)).fetchall()[0]


def create(db, customer_id, cents):
    return db.execute("INSERT INTO invoices (customer_id, cents) VALUES (?, ?)", (customer_id, cents)).lastrowid


def set_memo(db, invoice_id, memo):
    _edit(db, invoice_id, memo=memo.strip())


def mark_paid(db, invoice_id):
    if get(db, invoice_id)["status"] != "paid":
        _edit(db, invoice_id, status="paid")


def _edit(db, invoice_id, **changes):
    if not db.in_transaction:
        db.execute("BEGIN IMMEDIATE")
    row = {**get(db, invoice_id), **changes}
    db.execute("UPDATE invoices SET cents = :cents, status = :status, memo = :memo WHERE id = :id", row)


def discard_drafts(db, customer_id):
    drafts = db.execute("SELECT id FROM invoices WHERE customer_id = ? AND status = 'draft'", (customer_id,))
    for draft in drafts.fetchall():
        db.execute("DELETE FROM lines WHERE invoice_id = ?", (draft["id"],))
        db.execute("DELETE FROM invoices WHERE id = ?", (draft["id"],))


def _listing(db):
    return db.execute("SELECT * FROM invoices ORDER BY id").fetchall()
