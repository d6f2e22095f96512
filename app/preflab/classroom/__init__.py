"""A class: joining it, handing work in, and asking for help. Learners' code is only ever text here."""
