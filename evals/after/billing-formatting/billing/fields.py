from decimal import Decimal


def number(row):
    return f"INV-{row['id']:05d}"


def amount(row):
    return f"{Decimal(row['cents']).scaleb(-2):.2f}"


def state(row):
    return row["status"].upper()
