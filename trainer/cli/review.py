"""`trainer review`."""

from typing import Annotated

import typer

from trainer.cli.command import RESUMES, long_command
from trainer.cli.options import Json, Threads
from trainer.cli.output import print_json


def review(
    run: Annotated[
        str,
        typer.Argument(
            metavar="RUN",
            help="A run folder, s3:// prefix, submitted name, checkpoint, strategy file or sweep over depths.",
        ),
    ],
    hands: Annotated[
        list[str],
        typer.Argument(metavar="HANDS", help="PHH files (.phh, .phhs), logs of an ACPC dealer, or folders of them."),
    ],
    top: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many decisions the text shows; 0 for all. --json has all.")
    ] = 20,
    game: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The game definition of an ACPC dealer's log. By default, the one it names."),
    ] = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Show what each decision in played hands cost, the largest losses first."""
    from trainer.api.review import review as review_hands
    from trainer.cli.review_text import review_lines

    with long_command(RESUMES, is_job=False) as command:
        result = command.run(lambda: review_hands(run, hands, game=game, threads=threads))
    if as_json:
        print_json(result.to_dict())
    else:
        print("\n".join(review_lines(result, top)))
