import shutil
from pathlib import Path

import pytest

from tests.mcp.endpoint import advertised

FOLDER = Path(__file__).with_name("typescript")


@pytest.mark.skipif(
    not (shutil.which("node") and (FOLDER / "node_modules/@modelcontextprotocol/sdk").is_dir()),
    reason="needs node, and `npm install` in tests/mcp/typescript",
)
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_typescript_sdk_runs_the_loop_with_every_tool(checkout, library, view, transport):
    viewer = view(checkout)
    viewer.wait(lambda: advertised(checkout))
    with checkout.start("node", FOLDER / "loop.js", transport) as client:
        try:
            viewer.wait(lambda: client.poll() is not None, "the client's end")
        finally:
            client.kill()
        assert client.returncode == 0, client.stderr.read().decode()
    viewer.see("library")
    settled, deleted = checkout.threads()
    assert (settled["state"], deleted["state"]) == ("done", "removed")
    said = [turn["body"] for turn in settled["turns"]]
    assert said == ["Mend this.", "How?", "Say mended.", "Mended."]
