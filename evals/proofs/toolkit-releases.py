from toolkit import releases
from toolkit_fixture import *

same(releases.trimmed, lists(range(3), 5))
same(releases.bump, lists(range(3), 3)[13:], range(3))
same(releases.caret, lists(range(3), 3)[13:], lists(range(3), 3)[13:])
same(releases.wave, range(60), range(1, 90))
same(releases.tape, range(1, 600))
same(releases.bisect_steps, range(1, 3000))
same(releases.file_mode, range(512))
holds(releases.targets(4817) == ["3.2", "4.1"])
