def win_probability(chosen, rejected):
    """Return the probability that the chosen answer wins, given the two rewards."""
    raise NotImplementedError


def reward_loss(chosen, rejected):
    """Return -log of that probability."""
    raise NotImplementedError


def dpo_loss(policy_chosen, policy_rejected, reference_chosen, reference_rejected, beta):
    """Return the DPO loss of one pair, given four log-probabilities."""
    raise NotImplementedError
