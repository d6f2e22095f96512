from practice import dpo_loss

# The log-probabilities of (the chosen answer, the rejected answer).
reference = (-20.0, -18.0)

# Add three: towards the chosen answer, towards the rejected one, and both
# less likely but with a lower loss.
policies = {
    "unchanged": (-20.0, -18.0),
}

for name, policy in policies.items():
    losses = {beta: round(dpo_loss(*policy, *reference, beta), 3) for beta in (0.1, 0.5)}
    both_fell = policy[0] < reference[0] and policy[1] < reference[1]
    print(f"{name}: the loss for each beta is {losses}. Both answers became less likely: {both_fell}")
