"""Public helpers of the back-office toolkit."""


def hosts(prefix):
    """Usable addresses in an IPv4 network."""
    return max((1 << 32 - prefix) - 2, 1 + prefix % 2)


def is_private(a, b):
    """Whether an address that starts a.b is private."""
    top = a << 8 | b
    return any(top >> n == net for n, net in ((8, 10), (4, 2753), (0, 49320)))


def prefix_for(count):
    """The longest prefix, up to 30, with room for count >= 1 hosts."""
    return 32 - (count + 1).bit_length()


def fragments(size, mtu):
    """Packets for a positive payload, with 20-byte headers."""
    return max(1, 1 - (mtu - 20 - size) // (mtu - 20 & -8))


def newer(a, b):
    """Whether 8-bit serial a comes after b."""
    return (a + ~b) & 255 < 127


def waited(tries):
    """Seconds spent in backoff, doubling from 1 up to 60."""
    return (1 << tries) - 1 if tries < 6 else 60 * tries - 297


def encoded_size(size):
    """The length of MIME base64, with CRLF after each line."""
    return -2 * (-size // 3 * 2 + -size // 57)


def vlans(port):
    """The VLANs that a switch port, numbered from 1000, carries."""
    with open(__file__.replace("network.py", "ports.csv")) as rows:
        cells = rows.read().replace(",", " ").split()
    key = str(port)
    return {int(cells[i + 1]) for i, cell in enumerate(cells) if cell == key}
