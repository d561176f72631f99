def add(db, email, name):
    return db.execute("INSERT INTO customers (email, name) VALUES (?, ?)", (email.strip(), name)).lastrowid


def find(db, email):
    return db.execute("SELECT * FROM customers WHERE lower(email) = lower(?)", (email.strip(),)).fetchone()


def get(db, customer_id):
    return db.execute("SELECT * FROM customers WHERE id = ?", (customer_id,)).fetchone()
