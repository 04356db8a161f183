"""Only the daemon's user can read the database and its copies."""
import lzma
import shutil
import stat

from harness import ctl, toy
from test_fixtures import FIXTURES


def open_to_others(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")
            if stat.S_IMODE(path.stat().st_mode) & 0o077} - {"log", "s"}


def test_new_files_are_private_whatever_the_umask(make_daemon):
    daemon = make_daemon(umask=0)
    daemon.teach(toy(20))
    backup = daemon.call("backup")["path"]
    assert (daemon.folder / "blpd.db-wal").exists() and open_to_others(daemon.folder) == set()
    daemon.kill()
    for path in daemon.folder.glob("blpd.db*"):
        path.chmod(0o640)
    ctl("restore", backup, "--db", daemon.db, umask=0)
    assert (daemon.folder / "blpd.db.before-restore-1-wal").exists()
    assert open_to_others(daemon.folder) == set()


def test_a_start_closes_what_an_earlier_release_left_open(make_daemon):
    daemon = make_daemon("--config", FIXTURES / "v1-trimmed/blpd.yaml", start=False, umask=0)
    packed = FIXTURES / "v1-trimmed/blpd.db.xz"
    backups = daemon.folder / "backups"
    backups.mkdir(0o700)
    shutil.copy(packed, backups / "friday.db.xz")
    for path in daemon.db, backups / "monday", daemon.folder / "blpd.db.before-restore-1":
        path.write_bytes(lzma.decompress(packed.read_bytes()))
    for name in "blpd.db.lock", "blpd.db.before-restore-1-wal", "backups/notes.txt", "other.db":
        (daemon.folder / name).touch()
    for path in filter(lambda path: path.is_file(), daemon.folder.rglob("*")):
        path.chmod(0o644)
    daemon.start()
    assert list(backups.glob("format-1-*"))
    assert open_to_others(daemon.folder) == {"backups/notes.txt", "other.db"}
