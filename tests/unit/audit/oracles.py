"""Slow and plain versions of the audit's fast code."""

import re
import unicodedata
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer

_UNSPACED = "\u3041-\u30fa\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")


def bigrams(text):
    tokens = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return {" ".join(two) for two in pairwise(tokens)} or set(tokens) or {f"wordless {text}"}


def near_matches(texts):
    """Every two texts are compared: True where their Jaccard similarity is 0.7 or more."""
    sets = CountVectorizer(analyzer=bigrams).fit_transform(texts)
    shared, sizes = (sets @ sets.T).toarray(), np.asarray(sets.sum(axis=1))
    return shared * 10 >= (sizes + sizes.T - shared) * 7


def groups(texts):
    return connected_components(near_matches(texts), directed=False)[1]


def partition(labels):
    """Labels in a form that does not depend on their values."""
    first = {}
    return [first.setdefault(label, len(first)) for label in labels]
