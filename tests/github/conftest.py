from tests.fakes.hosted import checkout, clone, github, project, pull  # noqa: F401
