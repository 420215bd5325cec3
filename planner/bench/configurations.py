"""The planners that a benchmark runs, and how to find and call them."""

import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from planner.bench.errors import BenchError
from planner.support.build import description

OURS = "(planner)"  # stands for this very installation, and is the name of no program
FAST_DOWNWARD, PYPERPLAN, ENHSP, LPG = "fast-downward", "pyperplan", "enhsp", "lpg"

_ALIAS = FAST_DOWNWARD + " --plan-file {{plan}} --alias {} {{domain}} {{problem}}"
PRESETS = {
    FAST_DOWNWARD: _ALIAS.format("lama-first"),
    **{alias: _ALIAS.format(alias) for alias in ("lama-first", "lama", "seq-opt-lmcut")},
    PYPERPLAN: PYPERPLAN + " -s gbf -H hff {domain} {problem}",
    ENHSP: ENHSP + " -o {domain} -f {problem} -sp {plan} -planner sat-hmrphj",
    "enhsp-opt": ENHSP + " -o {domain} -f {problem} -sp {plan} -planner opt-hrmax",
    LPG: LPG + " -o {domain} -f {problem} -n 1 -out {plan}",
}

_NAMED = re.compile(r"(?P<name>[^\s=-][^=]*)=(?P<rest>.*)", re.DOTALL)


@dataclass(frozen=True)
class Configuration:
    """A program with its arguments. The program is looked for on the machine that runs it, in
    `environment` if there is one and then on the path."""

    name: str
    program: str
    arguments: tuple[str, ...]
    environment: Path | None = None

    @staticmethod
    def ours(text: str) -> "Configuration":
        """Reads `[NAME=]SEARCH[:HEURISTIC]`, or `[NAME=]OPTIONS` of the `plan` command."""
        named = _NAMED.fullmatch(text)
        words = _split(named["rest"] if named else text)
        name = named["name"] if named else " ".join(word.removeprefix("--") for word in words)
        if not words[0].startswith("-"):
            search, _, heuristic = words[0].partition(":")
            words[:1] = ["--search", search, *(["--heuristic", heuristic] if heuristic else [])]
        return Configuration(name, OURS, tuple(words))

    @staticmethod
    def peer(text: str, environment: Path | None) -> "Configuration":
        """Reads the name of a preset, or `NAME=COMMAND` with {domain}, {problem} and {plan}."""
        named = _NAMED.fullmatch(text)
        name, command = named.groups() if named else (text, text)
        if "{problem}" not in (command := PRESETS.get(command, command)) or "{" in name:
            raise BenchError(
                f"{text!r} is neither a preset ({', '.join(PRESETS)})"
                " nor a template such as 'NAME=program {domain} {problem} {plan}'"
            )
        program, *arguments = _split(command)
        if "/" in program:
            program = str(Path(program).expanduser().absolute())
        # Each run has a folder of its own, where a script's relative path would mean nothing.
        arguments = [str(Path(a).absolute()) if _is_local_file(a) else a for a in arguments]
        environment = environment.absolute() if environment else None
        return Configuration(name, program, tuple(arguments), environment)

    @property
    def command(self) -> str:
        return shlex.join(["plan" if self.program == OURS else self.program, *self.arguments])

    def locate(self) -> list[str]:
        """Returns the words that start the program."""
        if self.program == OURS:
            return [sys.executable, "-m", "planner", "plan"]
        names = [self.program, *([f"{FAST_DOWNWARD}.py"] if self.program == FAST_DOWNWARD else [])]
        folders = [self.environment / "bin", self.environment] if self.environment else []
        for folder in [*folders, None]:
            for name in names:
                if found := shutil.which(name, path=folder):
                    return [found]
            if self.program == FAST_DOWNWARD and (packaged := self._packaged_fast_downward()):
                return packaged
            if self.program == ENHSP and (packaged := self._packaged_enhsp()):
                return packaged
            if self.program == LPG and (packaged := self._packaged_lpg()):
                return packaged
        where = f"in {self.environment} or on the path" if self.environment else "on the path"
        hint = "; name its environment with --peer-env" if self.program in PRESETS else ""
        raise BenchError(f"{self.name}: cannot find the program {self.program} {where}{hint}")

    def _packaged_fast_downward(self) -> list[str]:
        """Finds the driver in the package up-fast-downward, which puts no command on the path."""
        python = self.environment / "bin" / "python" if self.environment else Path(sys.executable)
        for folder in self._package_folders():
            driver = Path(folder, "up_fast_downward", "downward", "fast-downward.py")
            if driver.is_file():
                return [str(python), str(driver)]
        return []

    def _packaged_enhsp(self) -> list[str]:
        """Finds the archive in the package up-enhsp, and Java to run it."""
        for folder in self._package_folders():
            if (archive := Path(folder, "up_enhsp", "ENHSP", "enhsp.jar")).is_file():
                if (java := shutil.which("java")) is None:
                    raise BenchError(f"{self.name}: ENHSP needs `java` on the path")
                return [java, "-jar", str(archive)]
        return []

    def _packaged_lpg(self) -> list[str]:
        programs = (Path(folder, "up_lpg", "lpg") for folder in self._package_folders())
        return [str(program) for program in programs if program.is_file()][:1]

    def _package_folders(self) -> list[str]:
        if self.environment is None:
            return sys.path
        return [str(path) for path in self.environment.glob("lib/python*/site-packages")]

    def version(self) -> str:
        """Returns the program's version, where it is known.

        Raises BenchError if it is not installed.
        """
        self.locate()
        if self.program == OURS:
            return description()
        packages = {
            FAST_DOWNWARD: "up-fast-downward",
            PYPERPLAN: "pyperplan",
            ENHSP: "up-enhsp",
            LPG: "up-lpg",
        }
        if self.program in packages:
            for package in distributions(name=packages[self.program], path=self._package_folders()):
                return f"{packages[self.program]} {package.version}"
        return "unknown"


def _is_local_file(word: str) -> bool:
    return "{" not in word and len(word) < 255 and "." in word and Path(word).is_file()


def _split(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise BenchError(f"cannot read {text!r}: {error}") from None
    if not words:
        raise BenchError("a configuration is empty")
    return words
