from gitreview.cli.catalog import Call, command


@command("review open", "Open the viewer", group="read", example="--branch add-invitations")
def open_viewer(call: Call) -> None:
    from gitreview.tui.app import run

    run(call.address)
