NAMES = """
accept accept-encoding accept-language age allow authorization cache-control connection
content-length content-type cookie date etag expect expires host if-match if-none-match
last-modified location range referer retry-after server upgrade user-agent vary via
""".split()


def header_number(word):
    """The number of a known header, or None for any other."""
    return NAMES.index(word) if word in NAMES else None
