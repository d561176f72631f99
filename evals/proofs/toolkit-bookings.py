from toolkit import bookings
from toolkit_fixture import *

same(bookings.overlap, SPANS, SPANS)
same(bookings.peak, lists(SPANS, 3))
same(bookings.merge, lists(SPANS, 3))
same(bookings.slots, range(20), range(20), range(1, 6))
same(bookings.most_accepted, lists(SPANS, 3))
same(bookings.subtract, SPANS, SPANS)
same(bookings.refund, range(-5, 400))
holds(bookings.overnight_clash((1, 2), (22, 5)))
