from toolkit import network
from toolkit_fixture import *

same(network.hosts, range(33))
same(network.is_private, range(256), range(256))
same(network.prefix_for, range(1, 5000))
same(network.fragments, range(1, 4000), (576, 1006, 1280, 1492, 1500))
same(network.newer, range(256), range(256))
same(network.waited, range(40))
same(network.encoded_size, range(2000))
same(network.vlans, range(1000, 3000))
