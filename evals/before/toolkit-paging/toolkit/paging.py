"""Public helpers of the back-office toolkit."""


def last_page(total, size):
    """The number of the last page; there is always one."""
    page = 1
    while page * size < total:
        page += 1
    return page


def window(page, pages):
    """Up to five page links around the current one."""
    first, last = page - 2, page + 2
    if first < 1:
        first, last = 1, 5
    if last > pages:
        first, last = max(1, pages - 4), pages
    return list(range(first, last + 1))


def column(n):
    """A spreadsheet's name for a column, from 1."""
    name = ""
    while n:
        n, rest = divmod(n - 1, 26)
        name = chr(65 + rest) + name
    return name


def booklet(sheets):
    """The order in which to print a folded booklet."""
    pages = list(range(1, 4 * sheets + 1))
    out = []
    while pages:
        out += [pages.pop(), pages.pop(0), pages.pop(0), pages.pop()]
    return out


def ranges(pages):
    """Runs of consecutive pages, as first and last."""
    out = []
    for page in sorted(set(pages)):
        if out and out[-1][1] == page - 1:
            out[-1] = (out[-1][0], page)
        else:
            out.append((page, page))
    return out


def digits_used(pages):
    """The digits printed in numbering all pages."""
    total = 0
    for page in range(1, pages + 1):
        total += len(str(page))
    return total


def next_chapter(page):
    """The first right-hand page after a blank one."""
    page += 2
    while page % 2 == 0:
        page += 1
    return page


def tab_width(text):
    """The columns that a line takes, with tab stops every 8."""
    width = 0
    for char in text:
        width += 1
        while char == "\t" and width % 8:
            width += 1
    return width
