def win_probability(chosen, rejected):
    """Return the probability that the chosen answer wins, given the two rewards."""
    # 1. Import math, and work out the margin.
    # 2. Use the form that is safe for the margin's sign.
    raise NotImplementedError


def reward_loss(chosen, rejected):
    """Return -log of that probability."""
    # 3. Start from the margin again, not from win_probability.
    # 4. Use the form that is safe for its sign.
    raise NotImplementedError


def dpo_loss(policy_chosen, policy_rejected, reference_chosen, reference_rejected, beta):
    """Return the DPO loss of one pair, given four log-probabilities."""
    # 5. Refuse a beta that is not finite and above 0. math.isfinite can
    #    help.
    # 6. Work out the chosen answer's reward, and the rejected answer's.
    # 7. Return their reward_loss.
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    print(win_probability(3, 1))  # about 0.881
    print(reward_loss(3, 1))  # about 0.127
    print(dpo_loss(-10, -14, -12, -11, 0.1))  # about 0.474
