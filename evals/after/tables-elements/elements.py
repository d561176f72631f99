NAMES = """
hydrogen helium lithium beryllium boron carbon nitrogen oxygen fluorine neon sodium magnesium
aluminium silicon phosphorus sulfur chlorine argon potassium calcium scandium titanium vanadium
chromium manganese iron cobalt nickel copper zinc gallium germanium arsenic selenium bromine krypton
rubidium strontium yttrium zirconium niobium molybdenum technetium ruthenium rhodium palladium
silver cadmium indium tin antimony tellurium iodine xenon caesium barium lanthanum cerium
praseodymium neodymium promethium samarium europium gadolinium terbium dysprosium holmium erbium
thulium ytterbium lutetium hafnium tantalum tungsten rhenium osmium iridium platinum gold mercury
thallium lead bismuth polonium astatine radon francium radium actinium thorium protactinium uranium
""".split()


def slot(word):
    total = 0
    for letter in word:
        total = (total * 31347 + ord(letter)) % 65521
    return total % 2048


SLOTS = [0] * 2048
for number, name in enumerate(NAMES):
    SLOTS[slot(name)] = number


def element_number(word):
    """The element's place in the list, or None for any other word."""
    number = SLOTS[slot(word)]
    return number if NAMES[number] == word else None
