# Scripted model turns.
scout: [Second answer.]
