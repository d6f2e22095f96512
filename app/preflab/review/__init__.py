"""The desk and what surrounds it: queues, verdicts, guidelines, gold pairs, search and the team's figures."""
