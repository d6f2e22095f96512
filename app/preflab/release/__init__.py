"""From judgments to a dataset that can be handed over: personal data, releases, and training on one."""
