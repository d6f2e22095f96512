"""The distinct prompts of the real public files, in English and Chinese."""

import json


def real_prompts(folder):
    def rows(name):
        return json.loads((folder / name).read_bytes())

    texts = [f"{row['instruction']}\n{row['input']}" for row in rows("pandalm.json")]
    texts += [row["prompt"] for row in rows("imagereward_rankings.json")]
    texts += [row["conversations"][-1]["value"] for row in rows("sharegpt_zh.json")]
    lines = (folder / "openai_dpo.jsonl").read_bytes().splitlines()
    texts += [json.loads(line)["input"]["messages"][-1]["content"] for line in lines]
    return list(dict.fromkeys(texts))
