"""``partwhole reproduce`` and ``partwhole claims``."""

import dataclasses
import json
from pathlib import Path

from partwhole.cli.parsing import Arguments, Commands, between
from partwhole_book.commands.book import DATA_ROOT_HELP
from partwhole_book.places import cache_root, committed_results, data_root


def run_reproduce(args: Arguments) -> bool:
    """Run the chosen experiments, or list them. Returns whether any was left out."""
    from partwhole_book.experiments.reproduce import (
        Options,
        choose_experiments,
        family_members,
        reproduce,
    )

    if args.list:
        listed = family_members(args.paper)
        if args.only or args.row:
            listed = choose_experiments(args.paper, args.only, args.row)
        width = max(len(experiment.name) for experiment in listed)
        for each in listed:
            title = each.title + " (on request)" * each.on_request
            print(f"{each.name:{width}}  {each.group:9}  {each.data:10}  {title}")
        return False
    given = {field.name: getattr(args, field.name) for field in dataclasses.fields(Options)}
    given.update(data=data_root(args.data), cache=cache_root(args.cache))
    return reproduce(args.paper, Options(**given))


def run_claims(args: Arguments) -> None:
    """Print the published numbers beside the measured ones, and then the other experiments."""
    import pandas as pd

    from partwhole_book.experiments.published import compare, compare_ours
    from partwhole_book.experiments.records import read_records

    records = read_records(args.results or committed_results())
    lines = [each._asdict() for each in compare(records) + compare_ours(records)]
    table = pd.DataFrame(lines).astype(dict.fromkeys(("published", "measured", "spread"), float))
    print(json.dumps(lines, indent=1) if args.json else table.to_string(index=False, na_rep="-"))


def add_commands(commands: Commands) -> None:
    """Register both."""
    add = commands.add(
        "reproduce", run_reproduce, "Run experiments, and write their records.", parallel=True
    )
    everything = "all remakes every record on our pixels, and resumes where it stopped"
    add("paper", choices=("ommer", "xie", "beyond", "pretrained", "all"), help=everything)
    add("--data", type=Path, metavar="ROOT", help=DATA_ROOT_HELP)
    group = "one group of experiments, as --list shows them; may be repeated"
    add("--only", action="append", default=[], metavar="GROUP", help=group)
    add(
        "--row", action="append", default=[], metavar="NAME", help="one experiment; may be repeated"
    )
    add("--list", action="store_true", help="list the experiments with their groups, and run none")
    add("--classes", type=between(2), metavar="N", help="only the first N classes")
    add("--splits", type=between(1), metavar="N", help="at most N random splits")
    add("--seed", type=between(0), default=0, metavar="S", help="for splits and codebooks")
    resave = "pass the birds through JPEG quality Q; 75 gives ours, and leaves our copy as it is"
    add("--resave", type=between(1, 100), metavar="Q", help=resave)
    originals = "for --only copy, a data root with the original birds (default: --data)"
    add("--originals", type=Path, metavar="ROOT", help=originals)
    cache = "the stage cache (default: PARTWHOLE_CACHE, else the user's cache folder)"
    add("--cache", type=Path, metavar="DIR", help=cache)
    add("--out", type=Path, default=Path("runs"), metavar="DIR", help="for records (default: runs)")

    add = commands.add("claims", run_claims, "List the published numbers beside the measured ones.")
    add("--results", type=Path, metavar="DIR", help="a folder of records (default: the book's)")
    add("--json", action="store_true", help="print JSON")
