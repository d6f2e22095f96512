from practice import majority

for votes in [["a", "a", "b"]]:  # add lists of your own
    print(votes, "gives", majority(votes))
