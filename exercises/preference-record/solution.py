from dataset_tools.model import Preference


def preference_record(row):
    # from_mapping checks the keys and every rule.
    # to_dict makes a new dict of plain values.
    return Preference.from_mapping(row).to_dict()
