"""The Debian package, made from the build under test and unpacked without root."""
import gzip
import re
import shutil
import subprocess

import pytest

from harness import BIN, PATIENCE_S, ctl

pytestmark = pytest.mark.skipif(not all(map(shutil.which, ["dpkg-shlibdeps", "file"])),
                                reason="making the package takes dpkg-dev and file")
SCRIPTS = ["postinst", "prerm", "postrm"]


def output(*command, **options):
    return subprocess.check_output(command, text=True, timeout=5 * PATIENCE_S, **options)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output("cpack", "--config", BIN / "CPackConfig.cmake", "-B", folder,
           "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none", umask=0o077)
    return next(folder.glob("*.deb"))


@pytest.fixture(scope="module")
def tree(package):
    output("dpkg-deb", "--raw-extract", package, package.parent / "tree")
    return package.parent / "tree"


def check_control(package, tree):
    depends = re.findall(r"(?:^|, )(\S+?)(?=[ ,\n])", output("dpkg-deb", "-f", package, "Depends"))
    for name in ("adduser", "libuv", "libsqlite", "libcjson", "libyaml", "libcsv", "libmicrohttpd",
                 "libutf8proc", "zlib1g", "libmosquitto"):
        assert any(depend.startswith(name) for depend in depends), depends
    version = output("dpkg-deb", "-f", package, "Version").strip()
    changelog = gzip.decompress((tree / "usr/share/doc/blpd/changelog.gz").read_bytes())
    assert changelog.startswith(f"blpd ({version}) ".encode())
    assert output(tree / "usr/bin/blpd", "--version") == f"blpd {version}\n"
    assert (tree / "DEBIAN/conffiles").read_text().split() == [
        f"/{path.relative_to(tree)}" for path in (tree / "etc").rglob("*") if path.is_file()]
    output("shellcheck", *(tree / "DEBIAN" / script for script in SCRIPTS))


def check_files(package, tree):
    for line in output("dpkg-deb", "--contents", package).splitlines():
        mode, owner, *_, path = line.split()
        runs = path.endswith("/") or path.startswith("./usr/bin/")
        assert (mode[1:], owner) == ("rwxr-xr-x" if runs else "rw-r--r--", "root/root"), line
    for path in ("lib/systemd/system/blpd-http.socket", "lib/sysusers.d/blpd.conf",
                 "lib/tmpfiles.d/blpd.conf", "share/blpd/blpd.yaml", "share/doc/blpd/copyright",
                 "share/blpd/mqtt.conf", "share/blpd/fleet.conf", "share/doc/blpd/protocol.md",
                 "share/bash-completion/completions/blpctl"):
        assert (tree / "usr" / path).stat().st_size > 0
    for page in "man1/blpctl.1", "man5/blpd.yaml.5", "man8/blpd.8":
        assert gzip.decompress((tree / f"usr/share/man/{page}.gz").read_bytes()).startswith(b".TH")
    for program in (tree / "usr/bin").iterdir():
        assert ", stripped" in output("file", program)


def check_service(tree):
    """The unit, the settings and the client agree on where things are."""
    def value(unit, key):
        return re.search(rf"^{key}=(.*)", (tree / "usr/lib/systemd/system" / unit).read_text(),
                         re.M)[1]

    program, *options, settings = value("blpd.service", "ExecStart").split()
    printed = output(f"{tree}{program}", *options, f"{tree}{settings}", "--print-config")
    socket = value("blpd.socket", "ListenStream")
    assert f"socket: '{socket}'" in printed and socket in ctl("status", "--help").stdout
    assert f"database: '/var/lib/{value('blpd.service', 'StateDirectory')}/" in printed
    return f"{tree}{settings}"


def test_the_package_is_whole_and_does_the_main_job(package, tree, make_daemon):
    check_control(package, tree)
    check_files(package, tree)
    daemon = make_daemon("--config", check_service(tree), start=False)
    daemon.executable = tree / "usr/bin/blpd"
    daemon.start()

    def blpctl(*arguments, **options):
        return output(tree / "usr/bin/blpctl", *arguments, cwd=daemon.folder,
                      env={"BLPD_SOCKET": str(daemon.socket)}, **options)

    blpctl("send", "-", input=blpctl("simulate", "toy", "--rows", "400"))
    assert "x0(S)" in blpctl("model")
    assert "ALARM" in blpctl("score", '{"data": {"x0": true}}')
    blpctl("report", "--html", "report.html")
    assert "By <b>x0</b>" in (daemon.folder / "report.html").read_text()
