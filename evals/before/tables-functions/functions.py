NAMES = """
abs acos asin atan average ceiling char choose clean column columns combin concatenate convert
correl cos cosh count counta countblank countif covar date datevalue day days degrees delta dollar
even exact exp fact filter find fixed floor forecast frequency gcd geomean harmean hlookup hour
hyperlink iferror index indirect intercept isblank iserror iseven islogical isnumber isodd istext
large lcm left len linest log lookup lower match max median mid min minute mod mode month
networkdays now odd offset percentile permut power product proper quartile quotient radians rand
rank rate replace rept right round rounddown roundup row rows search second sign sin slope small
sort sqrt stdev substitute subtotal sum sumif sumproduct tan text time today transpose trend trim
trunc unique upper value vlookup weekday weeknum workday year
""".split()


def function_number(word):
    """The function's number, or None for a name of the user's."""
    return NAMES.index(word) if word in NAMES else None
