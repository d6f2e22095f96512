import csv
import io

text = """item,note
kettle,"dented, but works"
lamp,"needs a bulb
and a shade"

stool,fine
"""


def cells(line):
    [row] = csv.reader([line])
    return {2: "two", 3: "three", 4: "four"}.get(len(row), len(row))


print("By splitting:")
for piece in text.splitlines():
    print(" ", piece.split(","))

print("With csv.reader:")
reader = csv.reader(io.StringIO(text))
line = 1
for row in reader:
    print("  starts on line", line, row)
    # line_num counts the lines read so far, so the next row starts one
    # further on.
    line = reader.line_num + 1
