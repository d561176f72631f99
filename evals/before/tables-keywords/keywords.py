NAMES = """
select from where group order having limit offset insert update delete values into join left inner
outer union distinct between exists create table index alter drop begin commit rollback
""".split()


def keyword_number(word):
    """The keyword's number, or None for an identifier."""
    return NAMES.index(word) if word in NAMES else None
