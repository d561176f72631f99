NAMES = """
select from where group order having limit offset insert update delete values into join left inner
outer union distinct between exists create table index alter drop begin commit rollback
""".split()


def slot(word):
    total = 0
    for letter in word:
        total = (total * 115 + ord(letter)) % 65521
    return total % 128


SLOTS = [0] * 128
for number, name in enumerate(NAMES):
    SLOTS[slot(name)] = number


def keyword_number(word):
    """The keyword's number, or None for an identifier."""
    number = SLOTS[slot(word)]
    return number if NAMES[number] == word else None
