import sqlite3
from pathlib import Path

MIGRATIONS = Path(__file__).parents[1] / "migrations"


def connect(path):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    applied = db.execute("PRAGMA user_version").fetchone()[0]
    pending = sorted(MIGRATIONS.glob("*.sql"))[applied:]
    for script in pending:
        db.executescript(script.read_text())
        db.execute(f"PRAGMA user_version = {int(script.stem)}")
    return db
