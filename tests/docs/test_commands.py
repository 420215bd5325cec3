"""Each command in the manual prints what its page shows. A line `...` stands for any lines."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import ROOT

MANUAL = "".join(page.read_text() for page in sorted(ROOT.glob("docs/*.md")))
BLOCKS = re.findall(r"```console\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: block.splitlines()[0][2:])
def test_commands(block, tmp_path):
    for folder in ("domains", "problems"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for example in block.removeprefix("$ ").split("\n$ "):
        command, *lines = example.splitlines()
        printed = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout
        pattern = "".join(
            "(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines
        )
        assert re.fullmatch(pattern, printed), f"{command} printed:\n{printed}"


def test_the_manual_has_examples():
    assert len(BLOCKS) > 10
