from math import exp, inf, log1p


def softplus(x):
    """log(1 + exp(x)), with both stable forms in one line."""
    return max(x, 0) + log1p(exp(-abs(x)))


def reward_loss(chosen, rejected):
    return softplus(rejected - chosen)


def win_probability(chosen, rejected):
    # The loss is -log(probability), and going this way round loses nothing.
    return exp(-reward_loss(chosen, rejected))


def dpo_loss(policy_chosen, policy_rejected, reference_chosen, reference_rejected, beta):
    if not 0 < beta < inf:
        raise ValueError("beta must be finite and positive")
    # The same margin, regrouped: how far the chosen answer's lead has grown since the reference.
    lead_now = policy_chosen - policy_rejected
    lead_before = reference_chosen - reference_rejected
    return softplus(beta * (lead_before - lead_now))
