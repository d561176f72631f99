import sqlite3
from pathlib import Path


def connect(path):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    applied = db.execute("PRAGMA user_version").fetchone()[0]
    for script in sorted((Path(__file__).parent.parent / "migrations").glob("*.sql"))[applied:]:
        db.executescript(script.read_text())
        db.execute(f"PRAGMA user_version = {int(script.stem)}")
    return db
