def number(row):
    return f"INV-{row['id']:05d}"


def amount(row):
    return ("-" if row["cents"] < 0 else "") + "%d.%02d" % divmod(abs(row["cents"]), 100)


def state(row):
    return row["status"].upper()
