"""The most that one file may hold. Each is far above real data, and stops a runaway early."""

FILE_BYTES = 2**30
UNPACKED_BYTES = 2**31
# Real workbooks unpack to some tens of times their size. A small one may exceed the ratio.
UNPACKED_RATIO, UNPACKED_AT_ANY_RATIO = 100, 2**26
ROWS = 10_000_000
COLUMNS = 5_000
CELLS = 200_000_000
# In an ods file, beyond one cell for each byte of its XML.
CELLS_FROM_REPEATS = 2_000_000
CELL_LENGTH = 100_000
# A row is one message, and the embedded server hangs its client on a message over 256 MiB.
ROW_BYTES = 2**26
ID_LENGTH = 256
# Neo4j's limit for an indexed value, in UTF-8. A far longer one crashes the embedded server.
KEY_BYTES = 8164
DESIGNATORS_IN_RANGE = 10_000
DESIGNATORS_FROM_RANGES = 10_000_000
DEPTH = 100
ROWS_ABOVE_HEADER = 100
