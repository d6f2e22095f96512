"""How the contract says no."""


class ContractError(ValueError):
    """A refusal: which field broke which rule, in words that say how to mend it.

    `field` is empty where the fault lies with the record as a whole. `rule` is a stable code.
    """

    def __init__(self, field: str, rule: str, message: str) -> None:
        super().__init__(field, rule, message)
        self.field = field
        self.rule = rule
        self.message = message

    def __str__(self) -> str:
        return self.message


def shown(value: object) -> str:
    """A value as a message quotes it: short, and with invisible characters spelled out."""
    if isinstance(value, str):
        return repr(value if len(value) <= 40 else value[:40] + "…")
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**20):
        return repr(value)
    return f"a value of type {type(value).__name__}"
