import hashlib
import io


def notes():
    for note in ["café", "tea"]:
        print("making", note)
        yield note


def compare(data):
    same = hashlib.sha256(data).hexdigest() == hashlib.sha256(b'{"n": 1}\n').hexdigest()
    return "same" if same else "different"


stream = io.BytesIO()
running = hashlib.sha256()
for note in notes():
    data = note.encode("utf-8")
    stream.write(data)
    running.update(data)
    print("wrote", len(note), "characters as", len(data), "bytes:", data)

print("Piece by piece:", running.hexdigest())
print("All at once:   ", hashlib.sha256(stream.getvalue()).hexdigest())
