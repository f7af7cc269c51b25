"""`python -m numforest.training.documents DATA` fits the weights that `diff` and `check` ship with.

They read a model's scores, so they are fitted again whenever that model is.
"""

from pathlib import Path

import click

from numforest.alignment import Aligner
from numforest.documents.fitted import FAMILIES, save_networks, shipped_path
from numforest.training.checking import fit_checking
from numforest.training.pairing import examples, fit_pairing, training_documents


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--model", "models", multiple=True, type=click.Choice(list(FAMILIES.values())), help="Default: all."
)
@click.option("--only", type=click.Choice(["pairing", "checking"]))
@click.option("--threads", type=click.IntRange(min=1))
def main(data: Path, models: tuple[str, ...], only: str | None, threads: int | None) -> None:
    for name in models or FAMILIES.values():
        aligner = Aligner(name, threads=threads, language="en")
        fingerprint = aligner.model.fingerprint
        for task in [only] if only else ["pairing", "checking"]:
            if task == "pairing":
                networks = fit_pairing(list(examples(training_documents(data), aligner)))
            else:
                networks = fit_checking(data, aligner)
            save_networks(path := shipped_path(task, fingerprint), fingerprint, networks)
            click.echo(f"Wrote {path}.")


if __name__ == "__main__":
    main()
