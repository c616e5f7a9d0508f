import signal
import socket

import psutil
import pytest

from tests.mcp.endpoint import advertised, greet
from tests.support.repos import wait_for


def servers(viewer):
    found = psutil.Process(viewer.process.pid).children()
    return [child for child in found if is_alive(child, "gitreview.mcp.http")]


def is_alive(process, word="gitreview.mcp.http"):
    try:
        return word in process.cmdline()
    except psutil.NoSuchProcess:
        return False


def test_it_needs_the_token_a_loopback_host_and_a_loopback_origin(repo, view):
    viewer = view(repo)
    endpoint = viewer.wait(lambda: advertised(repo))
    assert endpoint["url"] == f"http://127.0.0.1:{endpoint['port']}/mcp"
    assert (repo.path / ".git/adiff/mcp.json").stat().st_mode & 0o777 == 0o600
    listening = psutil.Process(viewer.process.pid).net_connections("tcp")
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", endpoint["port"])]
    assert not servers(viewer)

    for wrong in (None, "Bearer ", "Bearer wrong", "Bearer é", endpoint["token"]):
        assert greet(endpoint, Authorization=wrong) == 401
    assert greet(endpoint, Host="other.example") == 421
    assert greet(endpoint, Origin="https://other.example") == 403
    assert greet(endpoint) == 200

    (first,) = servers(viewer)
    first.kill()
    wait_for(lambda: not is_alive(first))
    assert greet(endpoint) == 200


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_it_ends_with_the_viewer(repo, view, ending):
    viewer = view(repo)
    assert greet(viewer.wait(lambda: advertised(repo))) == 200
    (server,) = servers(viewer)
    viewer.process.send_signal(ending)
    viewer.finish()
    wait_for(lambda: not is_alive(server))
    assert ending == signal.SIGKILL or advertised(repo) is None


def test_a_taken_port_and_several_viewers(repo, view):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        repo.adiff("config set --name mcpPort --value", port)
        first = view(repo).wait(lambda: advertised(repo))
        later = view(repo)
        later.wait(lambda: advertised(repo) != first)
    second = advertised(repo)
    assert len({port, first["port"], second["port"]}) == 3 and first["token"] == second["token"]
    assert greet(second) == 200
    later.process.terminate()
    later.finish()
    assert advertised(repo) == first and greet(first) == 200
