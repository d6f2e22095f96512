"""The audit's parts, called on a few cases or texts with no workspace."""

import numpy as np

from preflab.audit.leakage import leaks_among
from preflab.audit.prompts import PromptIndex
from preflab.audit.reward_model import Responses, cross_validate
from preflab.audit.run import examine, with_excerpts
from preflab.audit.splitting import RATIOS, plan_among
from preflab.audit.survey import Options
from preflab.model.content import Prompt


def audit_list(cases, options=None):
    report, _ = examine("", cases, options or Options())
    return with_excerpts(report, lambda ids: [case for case in cases if case.id in ids])


def prompt_groups(texts):
    index = PromptIndex()
    return index.groups(np.array([index.add(Prompt(text)) for text in texts], int)).tolist()


def _indexed(cases):
    index = PromptIndex()
    return index, [(case.id, case.split, index.add_pair(case.pair)) for case in cases]


def plan_split(cases, ratios=RATIOS, seed=0):
    return plan_among(*_indexed(cases), ratios, seed)


def leaks(cases, mentions=None):
    return leaks_among(*_indexed(case for case in cases if case.split), mentions or {})


def reward_scores(records):
    """Cross-validate on (prompt, chosen, rejected) texts."""
    responses = Responses()
    sides = np.array([(responses.add(chosen), responses.add(rejected)) for _, chosen, rejected in records], int)
    groups = np.array(prompt_groups(prompt for prompt, _, _ in records), int)
    result = cross_validate(responses, *sides.reshape(-1, 2).T, groups=groups)
    return result.scores if result else None
