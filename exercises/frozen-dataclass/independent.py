# Replace both classes with your own.


class Verdict:
    def __init__(self, value):
        raise NotImplementedError


class Judgment:
    def __init__(self, annotator, verdict, guideline):
        raise NotImplementedError
