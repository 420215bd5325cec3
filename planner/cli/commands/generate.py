"""The `planner generate` command."""

from pathlib import Path

import click

from planner.bench import blocks as generator
from planner.cli.command import Group
from planner.cli.reporting import Refusal
from planner.run.files import replace_file

_EXAMPLES = """\b
Examples:
  planner generate blocks 20 --seed 1 > problem.pddl
  planner generate blocks 20 --count 5 --out tasks
"""


@click.group(cls=Group, epilog=_EXAMPLES)
def generate() -> None:
    """Write random problems."""


@generate.command(epilog=_EXAMPLES)
@click.argument("size", metavar="N", type=click.IntRange(1, 1_000_000))
@click.option("--seed", type=int, default=0, help="The same seed gives the same bytes.")
@click.option("--count", type=click.IntRange(min=1), default=1, help="How many; needs --out.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the domain and the problems into this folder.",
)
def blocks(size: int, seed: int, count: int, out: Path | None) -> None:
    """Print a problem of N blocks, with the start and the goal drawn uniformly from all layouts."""
    if out is None:
        if count > 1:
            raise click.UsageError("--count needs --out: standard output holds one problem.")
        click.echo(generator.problem_text(size, seed, 1), nl=False)
        return
    try:
        out.mkdir(parents=True, exist_ok=True)
        _write_new(out / "domain.pddl", generator.domain_text())
        for number in range(1, count + 1):
            name = generator.problem_name(size, seed, number)
            _write_new(out / f"{name}.pddl", generator.problem_text(size, seed, number))
    except OSError as error:
        raise Refusal(f"cannot write to {out}: {error.strerror}") from None


def _write_new(path: Path, text: str) -> None:
    if path.exists() and path.read_bytes() != text.encode():
        raise Refusal(f"{path} exists and differs; remove it, or give another --out")
    replace_file(path, text)
