# Scripted model turns.
main: [Looks fine., Still fine., Approved., Really., Yes.]
