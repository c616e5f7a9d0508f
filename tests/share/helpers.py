def bodies(repo, *arguments):
    return sorted(thread["body"] for thread in repo.threads(*arguments))


def everything_in(repo):
    """Every object, reachable or not."""
    return repo.git("cat-file", "--batch-all-objects", "--batch")


def review_refs(repo):
    return repo.git("for-each-ref", "--format=%(refname)", "refs/notes", "refs/adiff").split()
