"""Public helpers of the back-office toolkit."""
import math


def hosts(prefix):
    """Usable addresses in an IPv4 network."""
    if prefix == 32:
        return 1
    if prefix == 31:
        return 2
    return 2 ** (32 - prefix) - 2


def is_private(a, b):
    """Whether an address that starts a.b is private."""
    if a == 10:
        return True
    if a == 172:
        return 16 <= b <= 31
    return a == 192 and b == 168


def prefix_for(count):
    """The longest prefix, up to 30, with room for count >= 1 hosts."""
    prefix = 30
    while 2 ** (32 - prefix) - 2 < count:
        prefix -= 1
    return prefix


def fragments(size, mtu):
    """Packets for a positive payload, with 20-byte headers."""
    count, room = 1, mtu - 20
    while size > room:
        size -= room - room % 8
        count += 1
    return count


def newer(a, b):
    """Whether 8-bit serial a comes after b."""
    if a > b:
        return a - b < 128
    if a < b:
        return b - a > 128
    return False


def waited(tries):
    """Seconds spent in backoff, doubling from 1 up to 60."""
    total, delay = 0, 1
    for _ in range(tries):
        total += delay
        delay = min(60, delay * 2)
    return total


def encoded_size(size):
    """The length of MIME base64, with CRLF after each line."""
    chars = 4 * math.ceil(size / 3)
    total = 0
    while chars > 0:
        total += min(chars, 76) + 2
        chars -= 76
    return total


def vlans(port):
    """The VLANs that a switch port, numbered from 1000, carries."""
    found = set()
    with open(__file__.replace("network.py", "ports.csv")) as rows:
        for row in rows:
            number, vlan = row.strip().split(",")
            if number == str(port):
                found.add(int(vlan))
    return found
