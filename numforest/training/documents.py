"""`python -m numforest.training.documents DATA` fits the weights that `diff` and `check` ship with.

They read a model's scores, so they are fitted again whenever that model is.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from numforest.alignment import Aligner
from numforest.documents.fitted import FAMILIES, Network, save_networks, shipped_path
from numforest.training.checking import fit_checking
from numforest.training.pairing import fit_pairing

_TASKS: dict[str, Callable[[Path, Aligner], Sequence[Network]]] = {
    "pairing": fit_pairing,
    "checking": fit_checking,
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--model", "models", multiple=True, type=click.Choice(list(FAMILIES.values())), help="Default: all."
)
@click.option("--only", type=click.Choice(list(_TASKS)))
@click.option("--threads", type=click.IntRange(min=1))
def main(data: Path, models: tuple[str, ...], only: str | None, threads: int | None) -> None:
    for name in models or FAMILIES.values():
        aligner = Aligner(name, threads=threads, language="en")
        fingerprint = aligner.model.fingerprint
        for task in [only] if only else _TASKS:
            path = shipped_path(task, fingerprint)
            save_networks(path, fingerprint, _TASKS[task](data, aligner))
            click.echo(f"Wrote {path}.")


if __name__ == "__main__":
    main()
