"""A client, a scheduler and two workers, each in its own network namespace, with delay and links that are cut.

It needs Linux, root and iproute2. No address leads out of the namespaces. A proxy adds the delay, since not every
kernel has netem.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cluster import write_parts
from common import LIKEWISE, process, reviews, run_cases

HOSTS = {"scheduler": "10.77.0.1", "client": "10.77.0.2", "first": "10.77.0.3", "second": "10.77.0.4"}
SCHEDULER = "tcp://127.0.0.1:8786"  # each host's proxy
DELAY, ITEMS, PATIENCE = 0.025, 12_000, 300  # seconds each way; reviews; seconds until a job counts as hung


def namespace(host):
    return f"likewise-{os.getpid()}-{host}"


def ip(host, command):
    subprocess.run(["ip", "-n", namespace(host), *command.split()], check=True)


@contextmanager
def running(host, *command, **options):
    with subprocess.Popen(["ip", "netns", "exec", namespace(host), *map(str, command)], **options) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def network():
    """Each host has a link to one switch, whose port has the host's name."""
    with ExitStack() as stack:
        for host in ("switch", *HOSTS):
            subprocess.run(["ip", "netns", "add", namespace(host)], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", namespace(host)])
        ip("switch", "link add name switch up type bridge")
        for host, address in HOSTS.items():
            ip("switch", f"link add name {host} type veth peer name eth0 netns {namespace(host)}")
            ip("switch", f"link set dev {host} master switch up")
            ip(host, f"address add {address}/24 dev eth0")
            ip(host, "link set dev eth0 up")
            ip(host, "link set dev lo up")
        yield


@contextmanager
def cluster(folder):
    """All that the hosts say to each other goes through a proxy."""
    dask, proxy = (sys.executable, "-m", "dask"), (sys.executable, Path(__file__).with_name("slow_proxy.py"), DELAY)
    with network(), (folder / "dask.log").open("w") as log, ExitStack() as stack:

        def start(host, *command):
            stack.enter_context(running(host, *command, stdout=log, stderr=log))

        start("scheduler", *dask, "scheduler", "--host", HOSTS["scheduler"], "--no-dashboard")
        for host in ("client", "first", "second"):
            start(host, *proxy, "127.0.0.1", 8786, HOSTS["scheduler"], 8786)
        for host in ("first", "second"):
            start(host, *proxy, HOSTS[host], 9001, "127.0.0.1", 9000)
            start(
                host, *dask, "worker", SCHEDULER, "--nthreads", 1, "--no-nanny", "--no-dashboard",
                "--listen-address", "tcp://127.0.0.1:9000", "--contact-address", f"tcp://{HOSTS[host]}:9001",
                "--local-directory", folder / host,
            )  # fmt: skip
        wait_until(lambda: (folder / "dask.log").read_text().count("Registered to") == 2)
        yield


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("Waited in vain.")
        time.sleep(0.02)


def run_job(data, lost):
    """Run `neighbors`, and cut the link of the host that is `lost` once the first tiles are done."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scratch, out = folder / "scratch", folder / "out.csv"
        scratch.mkdir()
        write_parts(reviews(data)[:ITEMS], folder / "parts", ITEMS // 4)
        command = (*LIKEWISE, "neighbors", folder / "parts")
        process(*command, "-o", folder / "alone.csv")
        options = ("-o", out, "--cluster", SCHEDULER, "--scratch", scratch)
        with cluster(folder), running("client", *command, *options, stderr=subprocess.PIPE, text=True) as job:
            # Four files of features and four of vectors come before the tiles.
            wait_until(lambda: len(list(scratch.glob("*/[!.]*"))) >= 10 or job.poll() is not None)
            if job.poll() is not None:
                raise SystemExit(f"The job ended too soon. {job.stderr.read()}")
            if lost:
                ip("switch", f"link set dev {lost} down")
            start = time.monotonic()
            said = job.communicate(timeout=PATIENCE)[1]
            spent, left = time.monotonic() - start, list(scratch.iterdir())
        same = out.exists() and out.read_bytes() == (folder / "alone.csv").read_bytes()
        print(f"Lost: {lost}. Status {job.returncode} after {spent:.0f} s more; same result: {same}; scratch: {left}")
        print(said, flush=True)
        failed_well = job.returncode and "scheduler has gone away" in said and not list(folder.glob("*out.csv"))
        if left or "Traceback" in said or not (failed_well if lost == "scheduler" else same):
            raise SystemExit("That is not as it should be.")


def delay(data):
    run_job(data, None)


def lost_worker(data):
    run_job(data, "second")


def lost_scheduler(data):
    run_job(data, "scheduler")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the namespaces are removed then too
    run_cases(__doc__, delay, lost_worker, lost_scheduler)
