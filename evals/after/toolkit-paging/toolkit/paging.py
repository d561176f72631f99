"""Public helpers of the back-office toolkit."""


def last_page(total, size):
    """The number of the last page; there is always one."""
    return (total - bool(total)) // size + 1


def window(page, pages):
    """Up to five page links around the current one."""
    last = min(max(page, 3) + 2, pages)
    return list(range(1, last + 1)[-5:])


def column(n):
    """A spreadsheet's name for a column, from 1."""
    width = 1
    while n > 26 ** width:
        n, width = n - 26 ** width, width + 1
    return "".join(chr(65 + (n - 1) // 26 ** i % 26) for i in range(width)[::-1])


def booklet(sheets):
    """The order in which to print a folded booklet."""
    return [i // 2 + 1 if i + 1 & 2 else 4 * sheets - i // 2 for i in range(4 * sheets)]


def ranges(pages):
    """Runs of consecutive pages, as first and last."""
    own = set(pages)
    edges = sorted(own ^ {page + 1 for page in own})
    return [(a, b - 1) for a, b in zip(edges[::2], edges[1::2])]


def digits_used(pages):
    """The digits printed in numbering all pages."""
    width = len(str(pages))
    return (pages + 1) * width - 10 ** width // 9


def next_chapter(page):
    """The first right-hand page after a blank one."""
    return page + 2 | 1


def tab_width(text):
    """The columns that a line takes, with tab stops every 8."""
    *cells, last = text.split("\t")
    return sum(len(cell) | 7 for cell in cells) + len(cells) + len(last)
