"""The ``partwhole`` command. Each subcommand imports what it needs, so that --help is quick."""

import argparse
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from partwhole import __version__
from partwhole.cli import classroom
from partwhole.cli.experiments import run_claims, run_reproduce
from partwhole.cli.failures import run_guarded
from partwhole.core.errors import InputError

Arguments = argparse.Namespace
FEWEST_XIE_WORDS = 40  # a side word of a phrase has so many bases


def _build(args: Arguments) -> None:
    from partwhole.booktools.build import build

    print(f"Open {build(args.folder, args.results)}")


def _data(args: Arguments) -> bool:
    from partwhole.core.places import data_root
    from partwhole.data import download, manifest

    root, described = data_root(args.data), manifest.read_manifest(args.name)
    if args.action == "fetch" and root is not None:
        print(described["terms"])
        print(f"{described['title']} is in {download.fetch(described, root, args.archive)}")
    problems = manifest.verify(manifest.load(args.name, root), described)
    if problems:
        print(*problems, sep="\n")
        print(f"To start afresh, move the folder away and run `partwhole data fetch {args.name}`.")
    else:
        print(f"All {described['images']:,} images are there, and can be read.")
    return bool(problems)


def _parameters(args: Arguments) -> dict[str, Any]:
    """The estimator's, from the options that train and evaluate share."""
    if args.method == "xie" and args.words and args.words < FEWEST_XIE_WORDS:
        raise InputError(f"xie needs --words of at least {FEWEST_XIE_WORDS}, not {args.words}")
    if args.descriptor is None:
        return {"random_state": args.seed} | ({"words": args.words} if args.words else {})
    if args.method not in ("beyond", "objects"):
        raise InputError(f"--descriptor is for beyond and objects, not for {args.method}")
    if args.words:
        raise InputError("a network has no codebook; leave out --words, or --descriptor")
    return {"random_state": args.seed, "descriptor": args.descriptor}


def _train(args: Arguments) -> None:
    from partwhole.cli.train import train

    train(args.method, args.data, args.out, args.annotations, args.labels, **_parameters(args))


def _evaluate(args: Arguments) -> None:
    from partwhole.cli.evaluate import evaluate

    options = {"folds": args.folds, "report": args.report, "as_json": args.json}
    options |= {"labels": args.labels} | _parameters(args)
    evaluate(args.method, args.data, args.annotations, **options)


def _predict(args: Arguments) -> bool:
    from partwhole.cli.predict import predict

    outputs = args.explain, args.csv, args.json
    answers = predict(args.model, args.images, args.annotations, *outputs, args.descriptor)
    return any("error" in answer for answer in answers)


def _between(lowest: int, highest: int = 2**31 - 1) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"{text} is not between {lowest} and {highest}")
        return int(text)

    return whole_number


def make_parser() -> argparse.ArgumentParser:
    """The command line. The book's reference page prints it."""
    parser = argparse.ArgumentParser("partwhole", description="Parts and Wholes: book and methods.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, run: Callable[[Arguments], bool | None], summary: str, parallel: bool = False
    ) -> Callable[..., argparse.Action]:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(run=run, jobs=-1, dask=None)
        if parallel:
            cores = "workers (default: one a core); results do not depend on it"
            sub.add_argument("--jobs", type=_between(1), default=-1, metavar="N", help=cores)
            cluster = "run the per-image stages on this Dask scheduler's cluster"
            sub.add_argument("--dask", metavar="ADDRESS", help=cluster)
        return sub.add_argument

    root = "the data root (default: PARTWHOLE_DATA, else the user's cache folder)"
    marks = (
        "boxes and points for xie or beyond: COCO keypoints, DeepLabCut's CSV, a TPS file, or a "
        "folder in CUB's layout"
    )

    add = command("build", _build, "Execute every chapter and render the book.")
    where = "a checkout, or a new folder that first gets the packaged book (default: .)"
    add("folder", nargs="?", type=Path, default=Path(), metavar="DIR", help=where)
    add("--results", type=Path, metavar="DIR", help="your own records, to show beside ours")

    add = command("data", _data, "Download a data set, or check one.")
    add("action", choices=("fetch", "verify"))
    add("name", choices=("caltech101", "cub"))
    add("--from", dest="archive", type=Path, help="the official archive, downloaded by hand")
    add("--data", type=Path, metavar="ROOT", help=root)

    add = command("reproduce", run_reproduce, "Run experiments, and write their records.", True)
    add("paper", choices=("ommer", "xie", "beyond", "pretrained"))
    add("--data", type=Path, metavar="ROOT", help=root)
    groups = (
        "for a paper: baseline, paper, controls (the default three), selection; for ommer, "
        "readings too, and for xie, copy; "
        "for beyond: birds, objects (the default two), selection, advice; "
        "for pretrained: birds, objects, studies (the default three), selection, advice"
    )
    add("--only", action="append", metavar="GROUP", help=f"{groups}; may be repeated")
    add("--row", action="append", metavar="NAME", help="one row; may be repeated")
    add("--list", action="store_true", help="list the rows with their groups, and run none")
    add("--classes", type=_between(2), metavar="N", help="only the first N classes")
    add("--splits", type=_between(1), metavar="N", help="at most N random splits")
    add("--seed", type=_between(0), default=0, metavar="S", help="for splits and codebooks")
    add("--resave", type=_between(1, 100), metavar="Q", help="pass images through JPEG quality Q")
    originals = "for --only copy, a data root with the original birds (default: --data)"
    add("--originals", type=Path, metavar="ROOT", help=originals)
    cache = "the stage cache (default: PARTWHOLE_CACHE, else the user's cache folder)"
    add("--cache", type=Path, metavar="DIR", help=cache)
    add("--out", type=Path, default=Path("runs"), metavar="DIR", help="for records (default: runs)")

    add = command("claims", run_claims, "List the published numbers beside the measured ones.")
    add("--results", type=Path, metavar="DIR", help="a folder of records (default: the book's)")
    add("--json", action="store_true", help="print JSON")

    def add_training_set(add: Callable[..., argparse.Action]) -> None:
        which = "start with objects and --descriptor dinov2, or with beyond if you can mark parts"
        add("method", choices=("ommer", "xie", "beyond", "objects"), help=which)
        add("data", type=Path, metavar="DATA", help="one folder a class, or CUB's layout")
        table = (
            "a table with a file, a label and optionally a group in each row, in place of folders"
        )
        add("--labels", type=Path, metavar="FILE", help=table)
        add("--annotations", type=Path, metavar="FILE", help=marks)
        add("--seed", type=_between(0), default=0, metavar="S", help="for the codebook and folds")
        size = "the codebook's size (default: the method's)"
        add("--words", type=_between(2), metavar="N", help=size)
        network = (
            "a pretrained network in place of our descriptors: dinov2, another size's name on the "
            "model hub, or a folder; it needs the extra pretrained"
        )
        add("--descriptor", metavar="NAME", help=network)

    add = command("evaluate", _evaluate, "Cross-validate a method on your own images.", True)
    add_training_set(add)
    folds = "each image is held out in one of them (default: 5, or 4 if a class has four images)"
    add("--folds", type=_between(2), metavar="N", help=folds)
    add("--json", action="store_true", help="print JSON")
    report = "write a page there with the mistakes, an audit, a learning curve and the next step"
    add("--report", type=Path, metavar="DIR", help=report)

    add = command("train", _train, "Train a method on your own images.", True)
    add_training_set(add)
    add("--out", type=Path, required=True, metavar="MODEL", help="the model file to write")

    add = command("predict", _predict, "Label images with a trained model.", True)
    add("model", type=Path, metavar="MODEL")
    add("images", nargs="+", metavar="IMAGE_OR_FOLDER", help="a folder is searched at any depth")
    add("--annotations", type=Path, metavar="FILE", help=marks)
    add("--json", action="store_true", help="print JSON")
    add("--csv", type=Path, metavar="FILE", help="write the answers there too, for a spreadsheet")
    add("--explain", type=Path, metavar="DIR", help="draw the reasons for each answer there")
    where = "the name or the folder of the model's network, if it is not one of DINOv2's own names"
    add("--descriptor", metavar="NAME", help=where)

    classroom.add_commands(command)
    return parser


def _run(arguments: Sequence[str] | None) -> int:
    args = make_parser().parse_args(arguments)
    from partwhole.core.parallel import dask_cluster, workers

    with ExitStack() as stack:
        if args.dask:
            stack.enter_context(dask_cluster(args.dask))
        stack.enter_context(workers(args.jobs, progress=True))
        return int(bool(args.run(args)))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command. The status is 1 if an input could not be used, and 2 for a wrong option."""
    return run_guarded(lambda: _run(arguments))
