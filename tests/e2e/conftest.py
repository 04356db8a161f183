import pytest

from browser import Browser
from cluster import Cluster, Fleet
from harness import Daemon
from mosquitto import Broker


def pytest_configure(config):
    config.addinivalue_line("markers", "memory: bounds memory, so needs a build with no sanitizer")


@pytest.fixture
def make_daemon(tmp_path_factory):
    """Starts daemons, each in a folder of its own, and checks that each one stops cleanly."""
    daemons = []

    def make(*arguments, start=True, **options):
        daemons.append(Daemon(tmp_path_factory.mktemp("d"), arguments, **options))
        return daemons[-1].start() if start else daemons[-1]

    yield make
    for daemon in daemons:
        if daemon.running:
            daemon.stop()


@pytest.fixture
def daemon(make_daemon):
    return make_daemon()


@pytest.fixture
def broker(tmp_path_factory):
    """Not yet started."""
    made = Broker(tmp_path_factory.mktemp("broker"))
    yield made
    for peer in made.peers:
        peer.close()
    if made.process is not None:
        made.stop()


@pytest.fixture
def make_fleet(tmp_path_factory, make_daemon):
    """Starts so many NATS servers, with more of their configuration."""
    fleets = []

    def make(size=1, configuration=""):
        cluster = Cluster(tmp_path_factory.mktemp("nats"), size, configuration)
        fleets.append(Fleet(make_daemon, cluster))
        cluster.start()
        return fleets[-1]

    yield make
    for fleet in fleets:
        fleet.close()


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    chromium.reset()
    return chromium
