from toolkit import paging
from toolkit_fixture import *

same(paging.last_page, range(60), range(1, 9))
same(paging.window, range(1, 15), range(1, 15))
same(paging.column, range(1, 20000))
same(paging.booklet, range(20))
same(paging.ranges, lists(range(5), 5))
same(paging.digits_used, range(1200))
same(paging.next_chapter, range(50))
same(paging.tab_width, words("a\t", 11))
