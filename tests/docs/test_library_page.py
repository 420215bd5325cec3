"""The examples of docs/library.md run, in order."""

import re

from tests.support.paths import ROOT


def test_examples(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert names["result"].cost == 6
    assert capsys.readouterr().out.endswith("6 True\n")
