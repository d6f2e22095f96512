import math


def win_probability(chosen, rejected):
    margin = chosen - rejected
    # On either side, exp gets a number that is 0 or less, so it cannot overflow.
    if margin >= 0:
        return 1 / (1 + math.exp(-margin))
    return math.exp(margin) / (1 + math.exp(margin))


def reward_loss(chosen, rejected):
    # Not from win_probability, which may already have been rounded to 0 or 1.
    margin = chosen - rejected
    if margin >= 0:
        return math.log1p(math.exp(-margin))
    return -margin + math.log1p(math.exp(margin))


def dpo_loss(policy_chosen, policy_rejected, reference_chosen, reference_rejected, beta):
    # Every comparison with NaN is false, so "beta <= 0" alone would let it through.
    if not math.isfinite(beta) or beta <= 0:
        raise ValueError(f"beta must be a finite number above 0, not {beta}")
    chosen = beta * (policy_chosen - reference_chosen)
    rejected = beta * (policy_rejected - reference_rejected)
    return reward_loss(chosen, rejected)
