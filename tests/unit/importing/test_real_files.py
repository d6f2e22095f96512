"""Public files, against the counts that were worked out for them without preflab."""

import json
from collections import Counter

import pytest

from preflab.importing import repair
from preflab.importing.importer import import_file
from preflab.importing.validation import validate_file
from preflab.model.content import text_of, twin_key
from tests.factories import stored
from tests.unit.importing.files import options

PANDALM = options(
    "id=idx prompt=instruction prompt=input a=response1 b=response2 "
    "winner=annotator1 winner=annotator2 winner=annotator3",
    "1=a 2=b 0=tie",
)
LLMFAO = options(
    "id=id prompt=text a=result_x b=result_y model_a=left model_b=right annotator=worker winner=winner",
    "left=a right=b tie=tie",
)


def counts(report):
    return report.rows, report.accepted, report.duplicates, report.quarantined, report.pairs, report.judgments


@pytest.fixture
def load(workspace, real_data):
    def load_file(name, flags=None):
        report = import_file(workspace, real_data / name, "d", flags)
        assert counts(validate_file(real_data / name, flags)) == counts(report)
        return report, stored(workspace, "d")

    return load_file


def test_sharegpt(load, real_data):
    report, cases = load("sharegpt_zh.json")
    assert counts(report) == (300, 289, 11, 0, 289, 289)
    rows = json.loads((real_data / "sharegpt_zh.json").read_text())
    with_system = [json.dumps(row) for row in rows if row["conversations"][0]["from"] == "system"]
    assert len(with_system) == 64
    assert sum(case.pair.prompt.content[0]["role"] == "system" for case in cases) == len(set(with_system))


def test_openai(load):
    report, cases = load("openai_dpo.jsonl")
    assert counts(report) == (284, 284, 0, 0, 284, 284)
    assert sum(len(text_of(case.pair.a.content)) > len(text_of(case.pair.b.content)) for case in cases) == 52


def test_pandalm_before_and_after_its_six_repairs(load, workspace):
    report, cases = load("pandalm.json", PANDALM)
    assert counts(report) == (999, 993, 0, 6, 993, 2979)
    assert report.blank == 54
    assert len(cases) - len({twin_key(case.pair) for case in cases}) == 132
    for held in repair.waiting(workspace, "d", "not_text", 10):
        row = json.loads(held.refusal.content) | {held.refusal.problems[0].field: "True"}
        repair.resubmit(workspace, "d", held.id, json.dumps(row))
    outcomes = [case.outcome() for case in stored(workspace, "d")]
    assert Counter(outcome.winner or outcome.status for outcome in outcomes) == {"a": 422, "b": 472, "tie": 105}


def test_llmfao(load):
    report, cases = load("llmfao.jsonl.gz", LLMFAO)
    assert counts(report) == (8931, 8931, 0, 0, 2139, 8931)
    assert len({judgment.annotator for case in cases for judgment in case.judgments}) == 124
    assert len({side.model for case in cases for side in (case.pair.a, case.pair.b)}) == 59


def test_imagereward(load):
    report, cases = load("imagereward_rankings.json")
    assert counts(report) == (466, 466, 0, 0, 7230, 7230)
    assert Counter(case.outcome().status for case in cases) == {"decided": 6399, "tie": 831}
    assert len({case.lineup for case in cases}) == 466


@pytest.mark.parametrize("name", ["label_studio.json", "label_studio.min.json", "label_studio.csv"])
def test_label_studio(load, workspace, real_data, name):
    report, cases = load(name)
    assert (report.pairs, report.judgments) == (5, 10)
    assert Counter(case.outcome().status for case in cases) == {"decided": 3, "disputed": 2}
    first = json.loads((real_data / "label_studio.json").read_text())[0]["data"]
    assert (first["answer1"], first["answer2"]) in [(case.pair.a.content, case.pair.b.content) for case in cases]
    for other in ("label_studio.json", "label_studio.min.json", "label_studio.csv"):
        assert import_file(workspace, real_data / other, "d").accepted == 0
