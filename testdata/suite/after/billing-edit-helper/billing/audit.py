from . import reports


def sample(db, threshold):
    return [row["id"] for row in reports.at_least(db, threshold) if row["status"] != "draft"]
