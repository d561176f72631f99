from toolkit import money
from toolkit_fixture import *

same(money.split, range(-40, 90), range(1, 9))
same(money.to_cents, range(-3000, 3000))
same(money.cash, range(-500, 500))
same(money.commission, range(9000))
same(money.gross_up, range(0, 9000, 7))
same(money.free_items, range(200))
same(money.net_of_vat, range(9000))
same(money.coins, range(100))
