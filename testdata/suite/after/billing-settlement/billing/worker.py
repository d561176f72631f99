import json

from . import mail


def drain(db):
    """Run the jobs in order. One that fails stays at the head for the next run."""
    for job in db.execute("SELECT * FROM jobs ORDER BY id").fetchall():
        with db:
            try:
                getattr(mail, job["kind"])(db, **json.loads(job["args"]))
            except LookupError:
                pass  # Its subject is gone.
            db.execute("DELETE FROM jobs WHERE id = ?", (job["id"],))
