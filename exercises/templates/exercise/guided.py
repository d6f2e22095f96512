def majority(votes):
    """Return the vote that makes up more than half of votes, or None."""
    # 1. Count each distinct vote.
    # 2. Return the one with more than half, if there is one.
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    print(majority(["a", "b", "a"]))
