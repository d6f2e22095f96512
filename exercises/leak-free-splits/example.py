import hashlib
import re

# The prompts of six pairs.
prompts = ["Name a fruit.", "Name a fruit.", "Name a fruit.", "Why is ice wet?", "Count to ten.", "why is ice wet"]
train = [prompt for place, prompt in enumerate(prompts, 1) if place % 3 != 0]
test = [prompt for place, prompt in enumerate(prompts, 1) if place % 3 == 0]


def words(prompt):
    return re.findall(r"\w+", prompt.casefold())


def seen(prompt):
    return "leak" if words(prompt) in [words(known) for known in train] else "new"


for prompt in test:
    print(f"{prompt!r}: in train by ==? {prompt in train}. By its words: {seen(prompt)}")

# A digest is a very large number, written in base 16. Its remainder is
# like a die that always falls the same way.
for text in ["pear", "plum", "pear"]:
    digest = hashlib.sha256(text.encode("utf-8")).hexdigest()
    print(text, "rolls", int(digest, 16) % 6)
