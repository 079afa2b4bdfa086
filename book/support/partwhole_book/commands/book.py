"""``partwhole build`` and ``partwhole data``."""

from pathlib import Path

from partwhole.cli.parsing import Arguments, Commands

DATA_ROOT_HELP = "the data root (default: PARTWHOLE_DATA, else the user's cache folder)"


def _build(args: Arguments) -> None:
    from partwhole_book.publishing.build import build

    print(f"Open {build(args.folder, args.results, args.page)}")


def _data(args: Arguments) -> bool:
    from partwhole_book.datasets import download, manifest
    from partwhole_book.places import data_root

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


def add_commands(commands: Commands) -> None:
    """Register both."""
    add = commands.add("build", _build, "Execute every chapter and render the book.")
    where = "a checkout, or a new folder that first gets the packaged book (default: .)"
    add("folder", nargs="?", type=Path, default=Path(), metavar="DIR", help=where)
    add("--results", type=Path, metavar="DIR", help="your own records, to show beside ours")
    add("--page", help="only this chapter's number or page's name, apart from the whole site")

    add = commands.add("data", _data, "Download a data set, or check one.")
    add("action", choices=("fetch", "verify"))
    add("name", choices=("caltech101", "cub"))
    add("--from", dest="archive", type=Path, help="the official archive, downloaded by hand")
    add("--data", type=Path, metavar="ROOT", help=DATA_ROOT_HELP)
