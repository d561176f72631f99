import csv
import importlib


def write(out, rows, layout):
    columns = [value for name, value in vars(importlib.import_module(layout)).items() if name[0] != "_"]
    csv.writer(out).writerows([column(row) for column in columns] for row in rows)
