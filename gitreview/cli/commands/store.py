from gitreview.actions.upkeep import Health, Pruning, check_store, prune_store
from gitreview.cli.catalog import Call, Option, command


@command(
    "store check",
    "Check every stored event, and name what cannot be read",
    Option("repair", "Rebuild damaged refs, keeping their bad lines in a file", "flag"),
    group="set up",
    key="store",
    payload=Health,
    addresses="repository",
    safety="write",
)
def check(call: Call, repair: bool) -> Health:
    return check_store(call.store, repair=repair)


@command(
    "store prune",
    "List the finished reviews of branches that are gone",
    Option("write", "Delete them", "flag"),
    group="set up",
    key="store",
    payload=Pruning,
    addresses="repository",
    safety="write",
)
def prune(call: Call, write: bool) -> Pruning:
    return prune_store(call.store, write=write)
