"""The audit's calculations beside the libraries that people would otherwise use. Times are of the processor."""

import os
import random
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from preflab.audit.coefficients import RESAMPLES, coefficients, tally
from tests.benchmarks.harness import Figure, invented_pairs
from tests.unit.audit import oracles
from tests.unit.audit.in_memory import prompt_groups
from tests.unit.audit.real import real_prompts

_QUERIES = 2000


def _timed(function, *args, **kwargs):
    started = time.process_time()
    result = function(*args, **kwargs)
    return time.process_time() - started, result


def alpha():
    import evalica
    import pandas as pd

    rng = np.random.default_rng(0)
    for annotators, each in ((3, 3), (200, 3)):
        size = 300_000 // each
        items = np.repeat(np.arange(size), each)
        raters = rng.random((size, annotators), np.float32).argsort()[:, :each].ravel()
        votes = np.where(
            rng.random(len(items)) < 0.7, rng.integers(3, size=size)[items], rng.integers(3, size=len(items))
        )
        grid = np.full((annotators, size), np.nan)
        grid[raters, items] = votes
        ours, found = _timed(lambda items=items, votes=votes: coefficients(tally(items, votes)))
        theirs, expected = _timed(evalica.alpha_bootstrap, pd.DataFrame(grid), n_resamples=RESAMPLES, random_state=0)
        assert abs(found.alpha.value - expected.alpha) < 1e-9
        input = f"300,000 judgments, {annotators} annotators, {each} on a pair"
        yield Figure("Alpha with its interval", "Python", input, ours, "s")
        yield Figure(f"Alpha with its interval ({theirs / ours:.0f}x)", "evalica", input, theirs, "s")


def near_duplicates(size):
    inputs = {"invented": [row["prompt"] for row in invented_pairs(size * 4 // 5)]}
    if folder := os.environ.get("PREFLAB_REAL_DATA"):
        inputs["real"] = real_prompts(Path(folder))
    for search in (prompt_groups, _with_datasketch):
        search(["Both load what they need", "before they are timed."])
    for name, originals in inputs.items():
        texts = _with_edited_copies(originals)
        input, matches = f"{len(texts):,} {name} prompts, a fifth of them edited copies", _brute_force(texts)
        ours, groups = _timed(prompt_groups, texts)
        theirs, found = _timed(_with_datasketch, texts)
        yield Figure("Near-duplicates", "Python", input, ours, "s")
        yield Figure(f"Near-duplicates ({theirs / ours:.1f}x)", "datasketch", input, theirs, "s")
        recall = f"Recall of {len(matches):,} matches by brute force"
        yield Figure(recall, "Python", input, 100 * np.mean([groups[i] == groups[j] for i, j in matches]), "%")
        yield Figure(recall, "datasketch", input, 100 * np.mean([match in found for match in matches]), "%")


def _with_edited_copies(texts):
    """The edits are of every size, so that many copies lie close to the threshold."""
    rng, copies = random.Random(0), []
    for text in rng.sample(texts, len(texts) // 4):
        start = rng.randrange(len(text))
        copies.append(text[:start] + " perhaps " + text[start + rng.randrange(len(text) // 4 + 1) :].upper())
    return texts + copies


def _brute_force(texts):
    """The near matches of the last texts, which are the copies, by comparison with every text."""
    sets = CountVectorizer(analyzer=oracles.bigrams).fit_transform(texts)
    sizes, columns, matches = np.diff(sets.indptr), sets.T.tocsr(), []
    for one in range(max(0, len(texts) - _QUERIES), len(texts)):
        shared = (sets[one] @ columns).tocoo()
        near = shared.data * 10 >= (sizes[one] + sizes[shared.col] - shared.data) * 7
        matches += [(one, other) for other in shared.col[near].tolist() if other < one]
    return matches


def _with_datasketch(texts):
    """MinHash with its default 128 permutations, made in bulk, and its candidates checked exactly."""
    from datasketch import MinHash, MinHashLSH

    sets, index, found = [oracles.bigrams(text) for text in texts], MinHashLSH(threshold=0.7), set()
    for one, sketch in enumerate(MinHash.generator([bigram.encode() for bigram in each] for each in sets)):
        for other in index.query(sketch):
            if len(sets[one] & sets[other]) * 10 >= len(sets[one] | sets[other]) * 7:
                found.add((one, other))
        index.insert(one, sketch, check_duplication=False)
    return found
